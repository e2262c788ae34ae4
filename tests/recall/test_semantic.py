"""Search by meaning, with a model built here in which the words of one group share a vector, and with the real one."""

import json
import os
import sys

import pytest

from memtend import open_memory
from memtend.recall import semantic, serve
from memtend.setup.embed import DEFAULT_REVISION
from memtend.store.workspace import Workspace
from tests.support import CONTINUITY, continuity, fact, fake_token

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
for package in ("onnxruntime", "tokenizers", "huggingface_hub"):
    pytest.importorskip(package, reason="the extra `semantic` is not installed")
np = pytest.importorskip("numpy")
onnx = pytest.importorskip("onnx", reason="the extra `dev` is not installed")

from memtend.recall import encoder  # noqa: E402

SYNONYMS = ["postgres database", "orders purchases", "cents pennies", "money prices", "otter lutra"]
FACTS = fact("kept-where", "Orders live in Postgres.") + fact("amounts", "Money is integer cents.")
PARAPHRASE = "which database has purchases"
HEAVY = {"numpy", "onnxruntime", "tokenizers", "huggingface_hub"}


def build_model(folder, shared=0.0):
    """`shared` is a part of every word's vector, as in models that give all texts a high cosine."""
    vocabulary, rows = {"[UNK]": 0}, [np.zeros(len(SYNONYMS) + 1)]
    for axis, group in enumerate(SYNONYMS):
        for word in group.split():
            vocabulary[word] = len(rows)
            rows.append(np.eye(len(SYNONYMS) + 1)[axis])
    table = np.array(rows, dtype=np.float32)
    table[:, -1] = shared
    helper, types = onnx.helper, onnx.TensorProto
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "tiny",
        [helper.make_tensor_value_info("input_ids", types.INT64, ["texts", "tokens"])],
        [helper.make_tensor_value_info("states", types.FLOAT, ["texts", "tokens", table.shape[1]])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    folder.mkdir()
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


@pytest.fixture
def model(tmp_path):
    return build_model(tmp_path / "tiny model")


@pytest.fixture
def on(repo, model):
    repo.write({CONTINUITY: continuity(FACTS)}).ok("embed", "--model", model)
    return repo


@pytest.fixture
def encoded(monkeypatch):
    """The texts that the model is given."""
    texts, encode = [], encoder.Encoder.encode
    monkeypatch.setattr(encoder.Encoder, "encode", lambda self, text: texts.append(text) or encode(self, text))
    return texts


def found(repo, query, *options):
    return [result["id"] for result in repo.ok("recall", "--json", query, *options).json["results"]]


def prompted(repo, prompt):
    with Workspace(str(repo.path)) as workspace:
        return serve.relevant(workspace, prompt).shown


def diagnosis(repo):
    return next(check for check in repo.run("doctor", "--json").json["checks"] if check["name"] == "search by meaning")


def test_a_paraphrase_is_found_only_while_it_is_on(repo, model):
    repo.write({CONTINUITY: continuity(FACTS)})
    before = repo.files()
    assert found(repo, PARAPHRASE) == []
    assert "would be on" in repo.ok("embed", "--model", model, "--dry-run").out
    assert found(repo, PARAPHRASE) == [] and diagnosis(repo)["detail"].startswith("off")
    assert repo.ok("embed", "--model", model, "--json").json["facts"] == 2
    assert found(repo, PARAPHRASE) == prompted(repo, PARAPHRASE) == ["kept-where"]
    assert repo.ok("embed", "--json").json["model"] == str(model)
    repo.ok("embed", "--off", "--dry-run")
    assert found(repo, PARAPHRASE) == ["kept-where"]
    assert open_memory(repo.path).embed(off=True)["on"] is False
    assert found(repo, PARAPHRASE) == prompted(repo, PARAPHRASE) == []
    assert repo.files() == before


def test_it_can_be_turned_on_outside_a_memory(repo, model, tmp_path):
    repo.write({CONTINUITY: continuity(FACTS)})
    assert repo.run("embed", "--model", model, "--root", tmp_path).code == 2
    assert type(repo)(tmp_path).ok("embed", "--model", model.name, "--json").json["facts"] is None
    assert found(repo, PARAPHRASE) == ["kept-where"]


def test_an_unrelated_text_finds_nothing(on):
    assert found(on, "feed the lutra") == prompted(on, "feed the lutra") == []


def test_a_model_that_finds_all_texts_alike_is_refused(repo, tmp_path):
    result = repo.run("embed", "--model", build_model(tmp_path / "blunt", shared=1.0))
    assert result.code == 1 and "the same vector" in result.err


def test_the_cosine_of_unrelated_texts_counts_for_nothing(on):
    setting = semantic.chosen()._replace(chance=0.75)
    assert found(on, "database") == ["kept-where"]  # at a cosine of 0.71
    with open(semantic.setting_location(), "w") as file:
        json.dump(setting._asdict(), file)
    assert found(on, "database") == [] and found(on, PARAPHRASE) == ["kept-where"]


@pytest.mark.parametrize("query", ["database-purchases", "database/purchases.py", "databasePurchases"])
def test_ids_paths_and_identifiers_stay_lexical(on, encoded, query):
    assert found(on, query) == prompted(on, query) == encoded == []


def test_meaning_does_not_overrule_the_facts_own_words(on):
    on.write({CONTINUITY: continuity(FACTS + fact("quoted", "Vacuum the lutra weekly; purchases wait."))})
    assert found(on, "vacuum weekly database purchases") == ["quoted", "kept-where"]


def test_a_superseded_fact_leads_to_its_successor_and_never_comes_with_a_prompt(on):
    on.ok("supersede", "kept-where", "All is in one ledger.", "--id", "one-ledger")
    assert found(on, PARAPHRASE, "--in", "facts") == ["one-ledger"]
    assert prompted(on, PARAPHRASE) == []


def test_only_changed_wording_is_encoded_again_in_any_work_tree(on, encoded, tmp_path):
    other = type(on).create(tmp_path / "other", {CONTINUITY: continuity(fact("new", "An otter.") + FACTS)})
    assert found(other, "lutra") == ["new"]
    assert encoded == ["new: An otter.", "lutra"]


def test_the_model_is_given_no_secret(on, encoded):
    on.write({CONTINUITY: continuity(fact("leak", f"The otter's token is {fake_token()}."))})
    assert found(on, "lutra") == ["leak"]
    assert fake_token() not in " ".join(encoded)


def test_the_prompt_hook_encodes_a_little_at_a_time(on, encoded):
    many = "".join(fact(f"long-{n}", "Lorem ipsum. " * 100) for n in range(8))
    on.write({CONTINUITY: continuity(many + fact("last", "An otter."))})
    assert prompted(on, "feed the lutra") == [] and len(encoded) <= 4
    assert [prompted(on, "feed the lutra") for _ in range(2)][-1] == ["last"]


def test_a_damaged_cache_is_reported_and_made_again(on, home):
    vectors = home / "cache/vectors.bin"
    assert "is damaged" not in diagnosis(on)["detail"]
    vectors.write_bytes(vectors.read_bytes()[:-1] + b"\x7f")
    assert "is damaged" in diagnosis(on)["detail"]
    assert found(on, PARAPHRASE) == ["kept-where"]
    assert "is damaged" not in diagnosis(on)["detail"]


@pytest.mark.parametrize("fault", ["no model", "torn model", "changed tokenizer", "torn setting", "no extra"])
def test_search_goes_by_words_when_meaning_cannot_work(on, model, monkeypatch, fault):
    encoder.load.cache_clear()
    if fault == "no model":
        (model / "model.onnx").unlink()
    elif fault == "torn model":
        (model / "model.onnx").write_bytes(b"torn")
    elif fault == "changed tokenizer":
        (model / "tokenizer.json").write_text((model / "tokenizer.json").read_text().replace("otter", "stoat"))
    elif fault == "torn setting":
        with open(semantic.setting_location(), "w") as file:
            file.write("[")
    else:
        monkeypatch.setitem(sys.modules, "onnxruntime", None)
        monkeypatch.delitem(sys.modules, "memtend.recall.encoder")
        monkeypatch.delattr("memtend.recall.encoder")
    assert found(on, PARAPHRASE) == []
    assert found(on, "orders in postgres") == prompted(on, "orders in postgres") == ["kept-where"]
    assert on.ok("add", "Purchases go to the database.").err == ""
    check = diagnosis(on)
    assert not check["ok"] and "by words alone" in check["detail"]


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["--model", "memory"], 1, "holds no model"),
        (["--model", "./absent"], 2, "is not a folder"),
        (["--model", ""], 2, "is not a folder"),
        (["--model", "memory", "--off"], 2, "cannot go together"),
    ],
)
def test_a_bad_choice_leaves_the_setting_as_it_was(on, arguments, code, said):
    result = on.run("embed", *arguments)
    assert result.code == code and said in result.err
    assert found(on, PARAPHRASE) == ["kept-where"]


def test_add_names_a_paraphrase_and_still_records_it(on):
    receipt = on.ok("add", "Prices are whole pennies.", "--id", "said-again", "--json").json
    assert [(each["id"], each["relation"]) for each in receipt["similar"]] == [("amounts", "is close in meaning to")]
    assert {"said-again", "amounts"} <= {each.id for each in on.memory.current}
    assert on.ok("add", "An otter swims.", "--json").json["similar"] == []
    assert on.ok("supersede", "kept-where", "Purchases have a new database.", "--json").json["similar"] == []


@pytest.mark.parametrize(
    ("event", "payload", "loaded"),
    [
        ("prompt", {"prompt": PARAPHRASE}, HEAVY - {"huggingface_hub"}),
        ("prompt", {"prompt": "thanks, looks good"}, set()),
        ("start", {"source": "startup"}, set()),
        ("tool", {"tool_name": "Read", "tool_input": {"file_path": "db.py"}}, set()),
        ("before-tool", {"tool_name": "Bash", "tool_input": {"command": "cat db.py"}}, set()),
    ],
)
def test_of_the_hooks_only_a_real_prompt_loads_the_model(on, event, payload, loaded):
    stdin = json.dumps({"session_id": "one", "cwd": str(on.path), **payload})
    result = on.shell("memtend", "hook", event, "--harness", "claude", stdin=stdin, env={"PYTHONVERBOSE": "1"})
    assert {name for name in HEAVY if f"import '{name}'" in result.err} == loaded


def test_the_runtime_is_told_to_send_no_telemetry(repo):
    program = "import os, memtend.recall.encoder; print(os.environ['ORT_DISABLE_TELEMETRY'])"
    assert repo.shell(sys.executable, "-c", program, env={"ORT_DISABLE_TELEMETRY": "0"}).out.strip() == "1"


def test_the_default_model(repo):
    facts = {
        "use-postgres": "We use Postgres for orders, not MongoDB.",
        "money-cents": "Money is stored as integer cents, never floats.",
        "friday-freeze": "Never deploy on Fridays.",
        "login-check": "Перед входом проверяется личность пользователя.",
    }
    repo.write({CONTINUITY: continuity("".join(fact(*each) for each in facts.items()))})
    # In a process of its own, since the hub's client reads its folders from the environment only once.
    result = repo.shell("memtend", "embed", "--json")
    if "cannot fetch" in result.err:
        pytest.skip(f"the default model is not to be had here: {result.err.splitlines()[0]}")
    assert result.json["revision"] == DEFAULT_REVISION
    assert found(repo, "which database holds purchases?")[0] == "use-postgres"
    assert prompted(repo, "can I represent a price as a decimal fraction of a dollar?") == ["money-cents"]
    assert prompted(repo, "write a haiku about otters") == prompted(repo, "нарисуй красивую выдру") == []
    similar = repo.ok("add", "Prices are whole numbers of pennies rather than floating point.", "--json").json[
        "similar"
    ]
    assert [each["id"] for each in similar] == ["money-cents"]

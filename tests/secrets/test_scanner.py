import random
from pathlib import Path

import pytest

from memtend.secrets.injection import suspicious
from memtend.secrets.scanner import REDACTED, WAIVER, Secret, redact, scan
from memtend.secrets.tokens import ENTRA, MARKED, PREFIXED
from tests.secrets.samples import build, draws, is_covered, templates

SECRET_SETS = ("tokens", "syntax", "personal", "second-secrets", "third-secrets")
LOOKALIKE_SETS = ("lookalikes", "second-lookalikes", "third-lookalikes")
CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus" / "thread-layout"


def text_of(template):
    return build(template, random.Random(template)).text


@pytest.mark.parametrize("name", SECRET_SETS)
def test_each_kind_is_found(name):
    """A random value now and then spells words, so a kind may miss a draw or two, and a set 1 in 50."""
    missed = {
        template: sum(not is_covered(sample, scan(sample.text)) for sample in draws(name, template, 14))
        for template in templates(name)
    }
    assert {template: count for template, count in missed.items() if count > 3} == {}
    assert sum(missed.values()) <= 14 * len(missed) / 50


@pytest.mark.parametrize("name", SECRET_SETS)
def test_redaction_takes_the_value_alone(name):
    wrong = []
    for template in templates(name):
        sample = next(sample for sample in draws(name, template, 14) if is_covered(sample, scan(sample.text)))
        mark = "~" if "Users" in template or "/home/" in template else REDACTED
        if redact(sample.text)[0] != sample.text.replace(sample.secrets[0], mark):
            wrong.append(template)
    assert wrong == []


@pytest.mark.parametrize("name", LOOKALIKE_SETS)
def test_lookalikes_are_clean(name):
    assert [each for each in templates(name) if any(scan(sample.text) for sample in draws(name, each, 5))] == []


def test_each_vendor_has_a_sample():
    samples = [sample for template in templates("tokens") for sample in draws("tokens", template, 3)]
    kinds = {secret.kind for sample in samples for secret in scan(sample.text)}
    assert kinds == {row[0] for row in (*PREFIXED, *MARKED)} | {ENTRA}


def test_offsets_count_characters():
    assert scan(text_of("é 🙂 用 ghp_‹a36›, ok")) == [Secret(6, 46, "GitHub token", False)]
    assert scan("\ud800 " + text_of("ghp_‹a36›")) == [Secret(2, 42, "GitHub token", False)]


@pytest.mark.parametrize("name", SECRET_SETS + LOOKALIKE_SETS)
def test_a_bom_and_crlf_change_nothing(name):
    def as_saved_on_windows(text):
        return "\ufeff" + text.replace("\n", "\r\n") + "\r\n"

    texts = map(text_of, templates(name))
    assert [
        text for text in texts if redact(as_saved_on_windows(text))[0] != as_saved_on_windows(redact(text)[0])
    ] == []


def test_personal_data_can_be_left_alone():
    text = text_of("‹word›@gmail.com has ghp_‹a36›")
    assert [secret.personal for secret in scan(text)] == [True, False]
    assert [secret.kind for secret in scan(text, personal=False)] == ["GitHub token"]
    assert redact(text, personal=False)[0].endswith(f"@gmail.com has {REDACTED}")


def test_a_waiver_covers_its_own_line_and_redaction_ignores_it():
    text = text_of(f"ghp_‹a36› <!-- {WAIVER} -->\nnpm_‹a36›")
    assert [secret.kind for secret in scan(text)] == ["npm token"]
    assert len(scan(text, waivers=False)) == 2
    assert redact(text)[0] == f"{REDACTED} <!-- {WAIVER} -->\n{REDACTED}"
    assert redact(text, waivers=True)[0] == text.partition("\n")[0] + f"\n{REDACTED}"


def test_prose_between_key_markers_survives():
    text = "Keys open with -----BEGIN PRIVATE KEY----- and then\nclose with -----END PRIVATE KEY-----."
    assert redact(text) == (text, [])


def test_any_mixture_redacts_to_a_clean_fixed_point():
    rng = random.Random(1)
    pool = [template for name in (*SECRET_SETS, *LOOKALIKE_SETS) for template in templates(name)]
    for _ in range(1500):
        pieces = [build(template, rng).text for template in rng.sample(pool, 4)]
        pieces = [piece[rng.choice([0, 0, rng.randrange(len(piece))]) :] for piece in pieces]
        text = "".join(piece + rng.choice(["", " ", "\n", "`", '"', "=", "/", "é"]) for piece in pieces)
        result, secrets = redact(text)
        assert scan(result, waivers=False) == [], text
        kept_from, rebuilt = 0, ""
        for secret in secrets:
            assert kept_from <= secret.start < secret.end <= len(text), text
            rebuilt += text[kept_from : secret.start] + ("~" if secret.kind == "home folder" else REDACTED)
            kept_from = secret.end
        assert rebuilt + text[kept_from:] == result


@pytest.mark.parametrize("unit", ["a.", "secret-", "password=", "eyJ", "-----BEGIN ", "7", "@", " "])
def test_a_token_is_found_at_the_end_of_a_huge_line(unit):
    text = unit * (200_000 // len(unit)) + text_of(" ghp_‹a36›")
    assert scan(text) == [Secret(len(text) - 40, len(text), "GitHub token", False)]


@pytest.mark.skipif(not CORPUS.is_dir(), reason="needs ../shared beside the checkout")
def test_a_real_memory_is_clean():
    texts = [path.read_text(encoding="utf-8") for path in CORPUS.rglob("*.md")]
    assert texts
    assert [found for text in texts for found in (*scan(text), *suspicious(text))] == []


def test_a_password_option_that_wraps_onto_the_next_line():
    assert [secret.kind for secret in scan("- Connect with mysql -u root\n  -p" + "Vq7k" + "Rw2zLp9 shop")] == [
        "password"
    ]

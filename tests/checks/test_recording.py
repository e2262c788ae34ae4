"""Which checks a wording gives."""

import pytest

from memtend.checks import items
from memtend.checks.code import DiskCode
from memtend.checks.items import Check
from memtend.checks.recording import checks_for
from memtend.core import footer
from tests.support import Repo, fake_token

NET = """\
MAX_RETRIES = 5
TIMEOUT_MS = 30_000
UPLOAD_BYTES = 10 * 1024 * 1024
LOG_LEVEL = "info"
DEBUG = False
SAMPLE_RATE = 0.25
REGIONS = ["eu", "us"]
URL = os.environ["DATABASE_URL"]

class Client:
    def send(self): ...

def fetch_all(pages=7): ...
def legacy_fetch(): ...
def main(): ...
"""
FILES = {
    "src/net.py": NET,
    "src/app.py": "from net import fetch_all\nfetch_all()\n",
    "src/keys.py": f"API_TOKEN = '{fake_token()}'\n",
    "tests/test_net.py": "MAX_RETRIES = 5\ndef fetch_all(): ...\n",
    "cmd/serve.go": "package main\nconst idleTimeout = 90 * time.Second\n",
    "package.json": '{"version": "2.1.0", "engines": {"node": ">=20"}, "scripts": {"build:web": "vite"}}',
    "config.yml": "server:\n  timeout: 45\n  port: 8080\nclient:\n  timeout: 60\n",
    "app.properties": "db.pool.size=12\n",
    "go.mod": "module shop\n\ngo 1.22.3\n\nrequire github.com/lib/pq v1.10.9 // indirect\n",
    "requirements.txt": "Django==4.2.7\n",
    "pom.xml": "<a><finalName>shop</finalName></a>",
    ".nvmrc": "20.11.1\n",
    "ChangeLog": "Read DATABASE_URL.",
    "Makefile": "lint:\n\truff\n",
    "README.md": "Call `only_in_docs`.",
    "web/a/util.js": "",
    "web/b/util.js": "",
}
RETRIES, FETCH = "src/net.py sets MAX_RETRIES = 5", "src/net.py defines fetch_all"
WORDINGS = {
    "`MAX_RETRIES` in `src/net.py` is 5.": [RETRIES],
    "MAX_RETRIES is set to 5 in src/net.py.": [RETRIES],
    "Keep `MAX_RETRIES = 5`. See [the client](src/net.py).": [RETRIES],
    "Never change MAX_RETRIES from 5 (net.py:1).": [RETRIES],
    "src/net.py allows a maximum of 5 retries.": [RETRIES],
    "**MAX_RETRIES** defaults to five, not 3.": [f"~{RETRIES}"],
    "We try up to 5 times (`MAX_RETRIES`).": [f"~{RETRIES}"],
    "We raised `MAX_RETRIES` from 3 to 5.": [f"~{RETRIES}"],
    "`MAX_RETRIES` was 3 and is now 5.": [f"~{RETRIES}"],
    "Max retries is 5.": [f"~{RETRIES}"],
    "`MAX_RETRIES` is 5 today, but we plan to raise it.": [f"~{RETRIES}"],
    "`MAX_RETRIES` is 5, and we will raise it to 10 later.": [f"~{RETRIES}"],
    "`MAX_RETRIES` is 5 to match their rate limit.": [f"~{RETRIES}"],
    "`MAX_RETRIES` ist 5.": [f"~{RETRIES}"],
    "`MAX_RETRIES` must stay at most 5.": ["~src/net.py defines MAX_RETRIES"],
    "TIMEOUT_MS is 30 seconds.": ["~src/net.py sets TIMEOUT_MS = 30_000"],
    "`TIMEOUT_MS` is 30,000.": ["~src/net.py sets TIMEOUT_MS = 30_000"],
    "Uploads stop at 10MB (UPLOAD_BYTES).": ["~src/net.py sets UPLOAD_BYTES = 10 * 1024 * 1024"],
    "SAMPLE_RATE is 25%.": ["~src/net.py sets SAMPLE_RATE = 0.25"],
    "LOG_LEVEL=info everywhere.": ['~src/net.py sets LOG_LEVEL = "info"'],
    "DEBUG is off.": ["~src/net.py sets DEBUG = False"],
    "`REGIONS` holds `eu` and `us`.": ['~src/net.py sets REGIONS = ["eu", "us"]'],
    "idleTimeout is 90s.": ["~cmd/serve.go sets idleTimeout = 90 * time.Second"],
    '`"node": ">=20"` in `package.json`.': ['package.json sets node = ">=20"'],
    'We require "node": ">=20".': ['~package.json sets node = ">=20"'],
    "Node >=20 is required.": ['~package.json sets node = ">=20"'],
    "`timeout: 45` in config.yml.": ["config.yml sets server.timeout = 45"],
    "The client timeout is 60 seconds.": ["~config.yml sets client.timeout = 60"],
    "The server listens on port 8080, as config.yml says.": ["config.yml sets port = 8080"],
    "db.pool.size is 12.": ["~app.properties sets db.pool.size = 12"],
    "`fetch_all` reads `pages=7` at a time.": ["~src/net.py sets pages = 7", f"~{FETCH}"],
    "We are on Go 1.22, so loops get fresh variables.": ["~go.mod pins go = 1.22"],
    "`github.com/lib/pq` is held at v1.10.9 in go.mod.": ["go.mod pins github.com/lib/pq = 1.10.9"],
    "The admin runs on Django 4.": ["~requirements.txt pins Django = 4"],
    "`<finalName>shop</finalName>` is in pom.xml.": ["pom.xml sets finalName = shop"],
    "Logs are not verbose (`DEBUG` is false).": ["~src/net.py sets DEBUG = False"],
    "UPLOAD_BYTES is 10 MiB.": ["~src/net.py sets UPLOAD_BYTES = 10 * 1024 * 1024"],
    "Read with `api.fetch_all()`.": [f"~{FETCH}"],
    "Pages are dropped unless you call `fetch_all`.": [f"~{FETCH}"],
    "See `(*Client).send`.": ["~src/net.py defines Client.send"],
    "Use `fetch_all`.": [f"~{FETCH}"],
    "Never bypass fetch_all().": [f"~{FETCH}"],
    "Do not call `legacy_fetch`, use `fetch_all`.": [f"~{FETCH}"],
    "Prefer `fetch_all` over `legacy_fetch`.": [f"~{FETCH}"],
    "`fetch_all` replaces `legacy_fetch`.": [f"~{FETCH}"],
    "`legacy_fetch` was replaced by `fetch_all`.": [f"~{FETCH}"],
    "`fetch_all` is not thread-safe.": [f"~{FETCH}"],
    "Call `fetch_all` to merge the pages.": [f"~{FETCH}"],
    "`fetch_all` may raise on a timeout.": [f"~{FETCH}"],
    "See `src/net.py::fetch_all`.": [FETCH],
    "`src/app.py` calls `fetch_all`.": ["src/app.py uses fetch_all"],
    "`Client.send()` blocks.": ["~src/net.py defines Client.send"],
    "The Client class in net.py owns the socket.": ["src/net.py defines Client"],
    "The address comes from DATABASE_URL.": ["~src/net.py uses DATABASE_URL"],
    "Run `make lint`, then `npm run build:web`.": ["Makefile defines lint", "package.json defines scripts.build:web"],
    "Pages live in `web/`; see README.md.": ["web", "README.md"],
    "Never set MAX_RETRIES above 8.": ["~src/net.py defines MAX_RETRIES"],
    "A call is never tried more than 5 times (MAX_RETRIES).": [f"~{RETRIES}"],
    "`MAX_RETRIES` is 5 as a hack.": [f"~{RETRIES}"],
    "Uploads over 10 MB are rejected (UPLOAD_BYTES).": ["~src/net.py sets UPLOAD_BYTES = 10 * 1024 * 1024"],
    "We print no traces (`DEBUG = False`).": ["~src/net.py sets DEBUG = False"],
    "Set `LOG_LEVEL=debug` to see more.": ["~src/net.py defines LOG_LEVEL"],
    "Old pages are read by `fetch_all`.": [f"~{FETCH}"],
    "When there is no cursor, fetch_all starts over.": [f"~{FETCH}"],
    "Run `pnpm build:web`.": ["package.json defines scripts.build:web"],
    "The admin is built with Django.": ["~requirements.txt uses Django"],
    "We are on 20.11.1, see `.nvmrc`.": [".nvmrc has 20.11.1"],
    "`API_TOKEN` in `src/keys.py` is secret.": ["src/keys.py defines API_TOKEN"],
    f"`API_TOKEN` is `{fake_token()}`.": ["~src/keys.py defines API_TOKEN"],
}
NO_CLAIM = [
    "We plan to raise `MAX_RETRIES` from 5 to 10.",
    "`MAX_RETRIES` should be lowered.",
    "`MAX_RETRIES` is 3.",
    "In the billing repo, which is another service, MAX_RETRIES is 5.",
    "Never use `legacy_fetch`, `fetch_all` or `Client`.",
    "`legacy_fetch` is deprecated.",
    "`legacy_fetch` will be removed.",
    "`legacy_fetch` should not be used.",
    "TODO: delete `legacy_fetch` and `src/app.py`.",
    "We will add `src/cache.py` with `warm_cache`.",
    "Django 5 will need a newer driver.",
    "The leak was fixed in Go 1.22.",
    "We stopped calling `legacy_fetch`.",
    "Nobody should call `legacy_fetch`.",
    "Is `MAX_RETRIES` of 5 too low?",
    "Stripe's MAX_RETRIES is 5.",
    "The outage happened while MAX_RETRIES was 5.",
    "Go 1.22 changed the loops.",
    "`legacy_fetch` is slow, so avoid it.",
    "The goal is to eliminate legacy_fetch.",
    "Nothing calls `legacy_fetch`.",
    "Prefer paging to `legacy_fetch`.",
    "A test could set `MAX_RETRIES = 5`.",
    "Branch from `main`.",
    "Call `only_in_docs`.",
    "Helpers are in `util.js`.",
    "Version 2.1.0 broke the login.",
    "Postgres has a timeout of 15 seconds, and GitHub hosts the code.",
    "See https://example.com/src/net.py and `../src/net.py`.",
    "For example:\n```\nMAX_RETRIES = 5\n```",
    "Facts go in `memory/continuity.md`.",
]


@pytest.fixture
def code(repo):
    return DiskCode(str(repo.write(FILES).path))


def test_wordings(code):
    found = checks_for(list(WORDINGS), code)
    assert {text: [check.item for check in own] for text, own in zip(WORDINGS, found, strict=True)} == WORDINGS


def test_plans_warnings_and_other_systems_claim_nothing(code):
    assert {text: own for text, own in zip(NO_CLAIM, checks_for(NO_CLAIM, code), strict=True) if own} == {}


def test_a_class_is_found_among_many_users_and_a_minified_bundle_is_not_the_code(repo):
    users = {f"a/User{n}.java": "class User { Envelope mail; }" for n in range(60)}
    repo.write(users | {"z/Mail.java": "class Envelope {}", "app.js": "function sealAll(){};" * 500})
    found = checks_for(["Wrap it in an `Envelope`.", "Call `sealAll()`."], DiskCode(str(repo.path)))
    assert found == [[Check("z/Mail.java", items.DEFINES, "Envelope", may_move=True)], []]


def test_a_name_that_is_set_twice_is_checked_where_the_fact_means_it(repo):
    repo.write({"a.py": "def push(batch_size=50): ...\ndef pull(batch_size=50): ...\n"})
    (found,) = checks_for(["The `batch_size` of `pull` is 50."], DiskCode(str(repo.path)))
    assert [check.item for check in found] == ["~a.py sets pull.batch_size = 50"]


def test_plain_words_give_a_member_its_value_only_beside_it(repo):
    repo.write({"a.js": 'const retryPolicy = {\n  attempts: 3,\n  input: "input",\n};\n'})
    texts = ["retryPolicy makes 3 attempts.", "retryPolicy reads its input."]
    found = [[check.item for check in own] for own in checks_for(texts, DiskCode(str(repo.path)))]
    assert found == [["~a.js sets retryPolicy.attempts = 3"], ["~a.js defines retryPolicy"]]


def test_a_quoted_secret_is_not_stored(repo):
    token = f"Bearer/{fake_token()}"
    repo.write({"a.py": f'send("{token}")\n', "a.yml": f"auth: {token}\n"})
    (found,) = checks_for([f"We send `{token}`, see a.py and a.yml."], DiskCode(str(repo.path)))
    assert found == [Check("a.py"), Check("a.yml")]


def test_ignored_files_are_not_the_code(tmp_path):
    repo = Repo.create(tmp_path, {".gitignore": ".env\n", ".env": "POOL_SIZE=4\n"})
    assert checks_for(["POOL_SIZE is 4 in `.env`."], DiskCode(str(repo.path))) == [[]]


@pytest.mark.parametrize("value", ['"a, b"', '"x | y"', '"-->"', '"two  spaces"', '"a = b"', '"it uses x"'])
def test_any_value_reads_back_from_a_footer(value):
    check = Check("my src/a.py", items.SETS, "NAME", value, may_move=True)
    (found,) = footer.find(footer.render({"id": "a", "checks": items.field([check])}))
    assert [items.parse(item) for item in footer.items(found.fields, "checks")] == [check]


@pytest.mark.parametrize("item", ["../a.py", "/etc/passwd", ".git/config uses url", "a.py sets A", "a.py defines"])
def test_an_item_outside_the_repository_or_of_no_shape_is_not_a_check(item):
    assert items.parse(item) is None

"""Kinds that are tried on many more draws than the sample sets get."""

import random

import pytest

from memtend.secrets.scanner import REDACTED, redact, scan
from memtend.secrets.tokens import PREFIXED
from tests.secrets.samples import SETTINGS, build, draws, is_covered

JWT = "eyJ‹a33›.eyJ‹u90›.‹u85›a"
ACCOUNTS = {
    "DE": "‹d18›",
    "NO": "‹d11›",
    "BE": "‹d12›",
    "ES": "‹d20›",
    "PL": "‹d24›",
    "CH": "‹d5›‹C12›",
    "FR": "‹d10›‹C11›‹d2›",
    "GB": "‹U4›‹d14›",
    "NL": "‹U4›‹d10›",
    "IT": "‹U1›‹d10›‹C12›",
    "MT": "‹U4›‹d5›‹C18›",
}


def iban(country, account, gap="", error=0):
    digits = "".join(str(int(character, 36)) for character in f"{account}{country}00")
    number = f"{country}{98 - int(digits) % 97 - error:02}{account}"
    return gap.join(number[at : at + 4] for at in range(0, len(number), 4))


@pytest.mark.parametrize(
    "template", ["‹e3›8Q~‹e34›", "‹e3›7Q~‹e31›", "crsr_‹h64›", f"glcbt-{JWT}", f"glcbt-6‹h1›_{JWT}"]
)
def test_a_token_is_found_whole(template):
    assert sum(not is_covered(sample, scan(sample.text)) for sample in draws("tokens", template, 1000)) <= 2


def test_no_part_of_a_jwt_is_left_behind_any_prefix():
    rng = random.Random(1)
    prefixes = [prefix for _, row, _ in PREFIXED for prefix in row.split() if prefix[-1] in "-_."]
    samples = {prefix: build(f"Use {prefix}«{JWT}» now.", rng) for prefix in prefixes}
    assert [prefix for prefix, sample in samples.items() if not is_covered(sample, scan(sample.text))] == []


@pytest.mark.parametrize("name", ["airflow", "oracle", "kafka2", "svc_billing", "sagemaker-user", "buildkite-agent"])
def test_a_service_account_s_home_is_kept(name):
    assert scan(f"DAGs are in /home/{name}/dags") == []


@pytest.mark.parametrize("name", ["alice", "cassandra", "jane-spark", "j.oracle", "abbot", "tom2", "li_wei"])
def test_a_person_s_home_is_not(name):
    assert redact(f"DAGs are in /home/{name}/dags")[0] == "DAGs are in ~/dags"


@pytest.mark.parametrize("gap", ["", " ", "-", "\u00a0"])
def test_an_iban_is_redacted_alone(gap):
    rng = random.Random(gap)
    for country, account in ACCOUNTS.items():
        for setting in (*SETTINGS, "Pay {} EUR 1200.", "**{}**"):
            text = setting.format(iban(country, build(account, rng).text, gap))
            assert redact(text)[0] == setting.format(REDACTED)
            assert scan(text, personal=False) == []


def test_an_iban_in_small_letters_needs_its_label():
    number = iban("DE", "500105175407324931").lower()
    assert redact(f"IBAN: {number}")[0] == f"IBAN: {REDACTED}" and scan(f"See {number}") == []


def test_what_only_looks_like_an_iban_is_clean():
    rng = random.Random(1)
    account = "500105175407324931"
    texts = [
        iban("DE", account, error=1),
        iban("DE", account + "7"),
        iban("QQ", account),
        iban("DE", "5001051754073249AF"),
        f"order_{iban('DE', account)}",
        f"trace id: {iban('DE', account)}",
        f"The test account is {iban('DE', '370400440532013000', ' ')}.",
        *(build(f"DE‹d2›‹h{size}›F", rng).text.upper() for size in (17, 27, 35) * 1000),
    ]
    assert [text for text in texts if scan(text)] == []

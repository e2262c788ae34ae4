"""Find personal data: email addresses, home folders, and phone, social security, card and bank account numbers."""

from collections.abc import Iterator
from functools import cache
from re import Match

from memtend.secrets.indexed_text import Found, IndexedText, compiled, compiled_bytes, word_set

HOME = "home folder"

_LOCAL_PART = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._%+-"
_DOMAIN = r"(?:[A-Za-z0-9-]{1,63}\.){1,6}([A-Za-z]{2,24})(?![\w(-]|\.\w|:[\w~/])"
_STAND_INS = word_set(
    "user username you your yourname your-name your_name your.name youruser myuser myname name someone somebody "
    "foo bar test example first.last firstname.lastname "
    "me email x xxx u myself testuser yourusername user1 user2 someuser"
)
_ROLES = word_set(
    "git hg root ubuntu ec2-user admin support info security help hello contact sales team dev ops bot ci action "
    "actions postmaster abuse notifications alerts billing privacy legal"
)
_NOT_DOMAINS = word_set(
    "example test invalid localhost local internal lan png jpg jpeg gif svg webp js mjs ts css json yml yaml toml txt "
    "md html java class jar py rb service socket timer target patch tgz zip lock"
)
_SAMPLE_HOSTS = ("example", "yourdomain", "yourcompany", "mycompany", "mydomain", "noreply", "gserviceaccount")
_SHARED_HOMES = word_set(
    "runner runneradmin ubuntu debian ec2-user node app appuser vscode codespace coder jovyan vagrant circleci travis "
    "jenkins gitlab-runner linuxbrew docker git www www-data deploy admin administrator shared public default all "
    "guest pi dev developer build builder ci nonroot postgres site agent sandbox gradle containeradministrator vsts "
    "hadoop jupyter local staging node_modules"
)
# Accounts that software makes for itself. Those that are also given names, such as cassandra, are left out.
_SERVICES = word_set(
    "airflow spark hdfs hive yarn hbase flink kafka zookeeper nifi trino presto druid superset dagster prefect mlflow "
    "dbt airbyte databricks glue mysql mariadb mssql oracle db2inst1 mongo mongodb redis clickhouse couchdb neo4j "
    "influxdb elasticsearch opensearch logstash kibana solr rabbitmq minio nginx apache httpd caddy haproxy traefik "
    "tomcat jboss wildfly weblogic keycloak grafana prometheus loki zabbix nagios splunk sentry fluent vault consul "
    "nomad ansible puppet terraform atlantis argocd gitlab gitea forgejo gerrit nexus sonar sonarqube teamcity bamboo "
    "buildkite buildbot drone semaphore appveyor renovate dependabot gitpod devcontainer centos fedora almalinux "
    "alpine arch core opc bitnami kubernetes minikube podman nobody daemon ftp sftp backup mail postfix vmail "
    "web webapp api server service worker application celery gunicorn rails laravel nextjs deno bun python conda "
    "rstudio shiny maven composer wordpress odoo frappe discourse mastodon nextcloud homeassistant steam minecraft "
    "cnb vcap heroku wiremock selenium playwright chrome deployer azureuser seluser pwuser pptruser mambauser "
    "devuser webuser ftpuser dockeruser cloudsdk"
)
_SERVICE_WORDS = word_set("svc srv service bot runner agent worker daemon deploy ci build app")

_ACCOUNT = r"\\?((?u:\w[\w.-]{0,60})(?: [A-Z]\w{1,30}(?=\\))?)(?<![.-])"
_ROOT = r"(?:\b[A-Za-z]:\\?|(?<![\w/.])(?:(?:/mnt|/cygdrive)?/[a-z]|/var|/usr|/export))$"

_ROUTE = r"(?i)\b(?:routes?|endpoints?|api|page|url|redirects?)\b"

_NUMBER_SHAPE = rb"DDD(?:[ s](?:DDDD(?![Da])|DD[ s]DDDD(?!D)|DDD[ s]DDD|D{6})|D{6}(?![aD]{8}))"
_NUMBER = r"(?<![\w.+/#$@-])[+(]{0,2}\d{1,16}+(?:(?:[ .-]|\)[ -]?| ?\()\d{1,10}+){0,6}(?![\w/-]|[.,:]\d)"
_PHONE = r"(?:\+?1[ .-]?)?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d([.-])[2-9]\d\d\1)\d{4}"
_CARD = r"4\d{15}|(?:5[1-5]|2[2-7]|35|6[245])\d{14}|6011\d{12}|3[47]\d{13}|3[068]\d{12}"
# Numbers that are published for tests and fiction. They pass only where the line says that they are used so.
_SAMPLE_NUMBER = (
    r"123456789|.*(?:55501\d\d|1234567|4567890)"
    r"|(?:424242|411111|400000|401288|400005|378282|371449|378734|555555|510510|520082|601100)\d{8,}"
)
_SAMPLE_WORDS = ("test", "sample", "example", "e.g.", "fake", "dummy", "mock", "sandbox", "placeholder", "fixture")
_IDENTIFIER = r"(?:id|run|build|job|order|seed|trace|span|value|offset|is|of|at|to)\W{0,4}$"
_PHONE_WORDS = ("phone", "tel:", "tel.", "mobile", "cell", "call ", "fax", "whatsapp", "sms")


# International bank account numbers: what follows the check digits, and each country's whole length.
_IBAN_FORMS = {
    r"\d+": "AE23 AT20 BA20 BE16 BI27 CR22 CZ24 DE22 DJ27 DK18 EE20 EG29 ES24 FI18 FO18 GL18 HR21 HU28 IL23 IR26 IS26 "
    "LT20 LY25 ME22 MN20 MR27 NO15 PL28 PT25 RS22 SD18 SE24 SI19 SK24 SO23 ST25 TL23 TN24 XK20",
    r"\d\d\w+": "AD24 AL28 BR29 CH21 CY28 FR27 GR27 KZ20 LB28 LI21 LU20 MC27 MK19 OM23 RU33 SA24 TR26 UA29 VA22",
    r"[A-Z]\w+": "AZ28 BG22 BH22 BY28 DO28 FK18 GB22 GE22 GI23 GT28 HN28 IE22 IQ23 IT27 JO30 KW30 LC32 LV21 MD24 MT31 "
    "MU30 NI28 NL18 PK24 PS29 QA29 RO24 SC31 SM27 SV28 VG24 YE30",
}
# The ones that manuals and test suites print.
_PUBLISHED_IBAN = (
    r"DE8937040044|GB82WEST1234|GB29NWBK6016|GB33BUKB2020|NL91ABNA0417|FR1420041010|BE6853900754|AT6119043002"
)
_IBAN_SHAPE = rb"DDDD(?<!DDDDD)(?<!aaDDDD)(?:D{11}|[ s]DDDD[ s]DDDD)"
_IBAN_LABEL = rb"iban[^\n]{0,20}?\b(?=[a-z]{2}\d\d)"
_IBAN_GAP = "[ \u00a0\u202f-]"
_IDENTIFIER_BEFORE_IBAN = (
    r"(?i)(?:(?<!\\)[a-z]|\w[_/+-]|(?:\b|_)(?:id|sha\d*|hash|commit|digest|checksum|serial)\W{1,4})$"
)


def find(indexed: IndexedText) -> Iterator[Found]:
    yield from _emails(indexed)
    if indexed.may_hold(b"home", b"users"):
        yield from _homes(indexed)
    if b"DDD" in indexed.shape or indexed.may_hold(b"+"):
        yield from _numbers(indexed)
        yield from _bank_accounts(indexed)


def _emails(indexed: IndexedText) -> Iterator[Found]:
    text = indexed.text
    if "@" not in text:
        return
    for sign in compiled_bytes(rb"@(?<=\w@)[\w-]{1,63}+\.[\w]").finditer(indexed.folded):
        at = sign.start()
        if not (domain := compiled(_DOMAIN).match(text, at + 1)):
            continue
        if compiled(r"\d+\.\d").match(text, at + 1):
            continue  # a package and its version
        local = _local_part(indexed.before(at, 100))
        if local and _is_a_person(local.lower(), domain[0].lower()) and not domain[1].istitle():
            yield Found(at - len(local), domain.end(), "email address")


def _local_part(before: str) -> str:
    """The name that ends the text before an `@`, or "" if it is a login in a URL or an ssh command."""
    local = before[len(before.rstrip(_LOCAL_PART)) :].lstrip("._%+-")
    lead = before[: len(before) - len(local)]
    last_word = lead.rpartition(" ")[2]
    if "://" in last_word or last_word.endswith("/") or _follows_ssh(lead):
        return ""
    follows_escape = lead.endswith("\\") and local.startswith(("n", "t"))
    return local[1:] if follows_escape else local


def _follows_ssh(lead: str) -> bool:
    named = "ssh" in lead or "scp" in lead or "sftp" in lead or "rsync" in lead
    return named and bool(compiled(r"\b(?:ssh|scp|sftp|rsync) (?:-\S+ (?:[^\s-]\S* )?)*$").search(lead))


def _is_a_person(local: str, domain: str) -> bool:
    if local in _ROLES or "reply" in local or local in _STAND_INS:
        return False
    if domain.rpartition(".")[2] in _NOT_DOMAINS or domain in ("openssh.com", "libssh.org", "domain.com"):
        return False
    return not any(host in domain for host in _SAMPLE_HOSTS)


def _homes(indexed: IndexedText) -> Iterator[Found]:
    text = indexed.text
    for at, end in _home_parents(indexed):
        name = compiled(_ACCOUNT).match(text, end)
        if not name or not _is_personal_account(name[1].lower()) or _is_web_page(indexed, at, name):
            continue
        before = indexed.before(at, 20)
        if root := compiled(_ROOT).search(before):
            yield Found(at - len(root[0]), name.end(), HOME)
        elif _starts_a_path(before, text[at:end]):
            yield Found(at, name.end(), HOME)


def _home_parents(indexed: IndexedText) -> list[tuple[int, int]]:
    spans = [match.span() for match in compiled_bytes(rb"/(?:home|users)/").finditer(indexed.folded)]
    if "\\" in indexed.text:
        spans += [(at, at + len(b"\\users\\")) for at in indexed.hits(b"\\users\\")]
    return spans


def _is_web_page(indexed: IndexedText, at: int, name: Match[str]) -> bool:
    """Such as `/home/index.html`, or "the route /home/feed"."""
    if compiled(r"\.(?:html?|md|[jt]sx?|vue|py|php|png|css)$").search(name[1]):
        return True
    goes_on = indexed.text.startswith(("/", "\\"), name.end())
    return not goes_on and bool(compiled(_ROUTE).search(indexed.before(at, 40)))


def _is_personal_account(name: str) -> bool:
    """Not so `airflow`, `kafka2`, `svc_billing` or `sagemaker-user`. A person may well be `jane-spark`."""
    stem = name.rstrip("0123456789")
    if not stem or name in _STAND_INS or {name, stem} & (_SHARED_HOMES | _SERVICES):
        return False
    words = compiled("[-_]").split(stem)
    return len(words) == 1 or not (words[-1] == "user" or {words[0], words[-1]} & _SERVICE_WORDS)


def _starts_a_path(before: str, folder: str) -> bool:
    """Not so in `src/home/page`, in a web address or in a route such as `GET /users/42`."""
    if folder not in ("/home/", "/Users/") or before.endswith(("GET ", "POST ", "PUT ", "PATCH ", "DELETE ")):
        return False
    last = before[-1:]
    return not (last.isalnum() or last in tuple(".~})_-")) or before.endswith(("\\n", "\\t", " -I", " -L"))


def _number_runs(indexed: IndexedText) -> Iterator[tuple[int, int]]:
    """Runs of digits and separators that are grouped unlike a date or a version."""
    folded = indexed.folded
    groups = compiled_bytes(_NUMBER_SHAPE).finditer(indexed.shape)
    hits = [group.start() for group in groups if folded[group.start() : group.start() + 3].isdigit()]
    hits += [plus.start() for plus in compiled_bytes(rb"\+[1-9][\d (.-]{9}").finditer(folded)]
    end = 0
    for at in sorted(hits):
        if at >= end and (rest := compiled_bytes(rb"[\d ().+-]+").match(folded, at)):
            lead = folded[max(end, at - 30) : at]
            end = rest.end()
            yield at - len(lead) + len(lead.rstrip(b"0123456789 ().+-")), end


def _numbers(indexed: IndexedText) -> Iterator[Found]:
    for start, end in _number_runs(indexed):
        for match in compiled(_NUMBER).finditer(indexed.text, start, end + 2):
            number, at = match[0], match.start()
            if number[0] == "(" and (")" not in number or number[1] in "(+"):
                number, at = number[1:], at + 1
            kind = _kind_of_number(number, indexed.before(at, 30).lower())
            if kind and not _is_sample(number, indexed.before(at) + indexed.after(at)):
                yield Found(at, at + len(number), kind)


def _says_sample(line: str) -> bool:
    return any(word in line.lower() for word in _SAMPLE_WORDS)


def _is_sample(number: str, line: str) -> bool:
    return _says_sample(line) and bool(compiled(_SAMPLE_NUMBER).fullmatch("".join(filter(str.isdigit, number))))


def _kind_of_number(number: str, before: str) -> str:
    digits = "".join(filter(str.isdigit, number))
    if len(digits) < 9 or number[4:5] == number[7:8] == "-":
        return ""  # too short, or a date
    if len(digits) == 9 and number[0] != "+":
        return "social security number" if _is_social_security(number, digits, before) else ""
    if len(digits) >= 14 and number[0] != "+":
        return "payment card number" if _is_card(number, digits, before) else ""
    return "phone number" if _is_phone(number, digits, before) else ""


def _is_phone(number: str, digits: str, before: str) -> bool:
    if len(set(digits[1:])) < 3:
        return False  # made up
    has_clue = (
        _is_international(number, digits, before) if number[0] == "+" else _is_called_phone(number, digits, before)
    )
    return has_clue or bool(compiled(_PHONE).fullmatch(number))


def _is_international(number: str, digits: str, before: str) -> bool:
    fewest = 11 if number[1:].isdigit() else 10
    return digits[0] != "0" and fewest <= len(digits) <= 15 and number.count(".") != 1 and not before[-1:].isdigit()


def _is_called_phone(number: str, digits: str, before: str) -> bool:
    if not any(word in before for word in _PHONE_WORDS):
        return False
    return 10 <= len(digits) <= 12 and "." not in number and (not number.isdigit() or "phone" in before)


def _is_social_security(number: str, digits: str, before: str) -> bool:
    if not (number[3] == number[6] == "-" or "ssn" in before or "social security" in before):
        return False
    area = digits[:3]
    unissued = area in ("000", "666") or area >= "900" or digits[3:5] == "00" or digits[5:] == "0000"
    return not unissued and len(set(digits)) > 1


def _is_card(number: str, digits: str, before: str) -> bool:
    if not compiled(_CARD).fullmatch(digits):
        return False
    named = any(word in before for word in ("card", "visa", "amex", "pan", "cc", "pay", "paid"))
    in_prose = compiled(r"(?:^|[a-z]:? )`?$").search(before) and not compiled(_IDENTIFIER).search(before)
    if number.isdigit() and not named and not in_prose:
        return False  # one long number in ten passes the checksum
    if not compiled(r"\d+|\d{4}([ -])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5})").fullmatch(number):
        return False
    doubled = sum(sum(divmod(int(digit) * 2, 10)) for digit in digits[-2::-2])
    return (doubled + sum(map(int, digits[::-2]))) % 10 == 0


def _bank_accounts(indexed: IndexedText) -> Iterator[Found]:
    for start in _iban_starts(indexed):
        end = _iban_end(indexed, start)
        if not end:
            continue
        line = indexed.before(start) + indexed.after(start)
        if not (_says_sample(line) and compiled(_PUBLISHED_IBAN).match(_compact(indexed.text[start:end]))):
            yield Found(start, end, "bank account number")


def _iban_starts(indexed: IndexedText) -> list[int]:
    """In small letters, one counts only after the word IBAN."""
    starts: set[int] = set()
    if any(mark in indexed.shape for mark in (b"D" * 15, b"DDDD DDDD", b"DDDDsDDDD")):
        starts.update(match.start() for match in compiled_bytes(_IBAN_SHAPE).finditer(indexed.shape))
    if b"iban" in indexed.folded:
        starts.update(match.end() for match in compiled_bytes(_IBAN_LABEL).finditer(indexed.folded))
    return sorted(starts)


def _iban_end(indexed: IndexedText, at: int) -> int:
    """Where the number that starts at `at` ends, or 0 if there is none."""
    text = indexed.text
    if not text[at + 2 : at + 4].isdigit() or not (country := _countries().get(text[at : at + 2].upper())):
        return 0
    length, form = country
    groups, rest = divmod(length - 1, 4)
    written = rf"[^\W_]{{4}}({_IBAN_GAP}?)(?:[^\W_]{{4}}\1){{{groups - 1}}}[^\W_]{{{rest + 1}}}(?![^\W_]|[_+-][^\W_])"
    if not (match := compiled(written).match(text, at)):
        return 0
    number, before = _compact(match[0]), indexed.before(at, 30)
    if compiled(_IDENTIFIER_BEFORE_IBAN).search(before) and "iban" not in before.lower():
        return 0
    checksum = int("".join(str(int(character, 36)) for character in number[4:] + number[:4])) % 97
    return match.end() if checksum == 1 and compiled(form).fullmatch(number, 4) else 0


def _compact(written: str) -> str:
    return "".join(filter(str.isalnum, written)).upper()


@cache
def _countries() -> dict[str, tuple[int, str]]:
    return {entry[:2]: (int(entry[2:]), form) for form, entries in _IBAN_FORMS.items() for entry in entries.split()}

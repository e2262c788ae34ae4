"""Find vendors' tokens wherever they stand, by their shape alone. To add a vendor, add a row to PREFIXED."""

from collections.abc import Iterator
from functools import cache

from memtend.secrets.indexed_text import REACH, Found, IndexedText, compiled, compiled_bytes
from memtend.secrets.values import JUDGED, is_made_up, looks_random

_A = "[A-Za-z0-9]"
_U = r"[\w-]"  # base64url
_B = "[A-Za-z0-9+/]"
_H = "[0-9a-fA-F]"
_UUID = "[0-9a-fA-F]{8}-[0-9a-fA-F-]{27}"
_PAD = "={0,2}"
_A20, _A30, _U20, _U30, _H32 = _A + "{20,}", _A + "{30,}", _U + "{20,}", _U + "{30,}", _H + "{32,}"
_DOTTED = r"[\w.-]{24,}[\w-]"
_BASE64 = r"[\w+/-]{30,}" + _PAD
_JWT_BODY = rf"{_U}{{8,}}+\.(?:{_U}{{8,}}+\.{_U}{{8,}}|\.{_U}+\.{_U}+\.{_U}+)(?:\.{_U}{{16,}})*"

# kind, prefixes, what follows the prefix. Lengths are lower bounds wherever the prefix is distinctive.
PREFIXED = (
    # Model providers and their tooling
    ("Anthropic key", "sk-ant-", _U20),
    ("OpenAI key", "sk-proj- sk-svcacct- sk-admin- sk-None-", _U20),
    ("OpenRouter key", "sk-or-", _U30),
    ("Langfuse secret key", "sk-lf-", _U30),
    ("model provider key", "sk-", rf"(?:[a-z]{{2,10}}-){{0,2}}(?:{_A}{{20}}{_U}*|{_U}{{22,}})"),
    ("Hugging Face token", "hf_ api_org_", _A30),
    ("Groq key", "gsk_", _A30),
    ("xAI key", "xai-", _A30),
    ("Perplexity key", "pplx-", _A30),
    ("Replicate token", "r8_", _U30),
    ("Fireworks key", "fw_", _A20),
    ("Together key", "tgp_v1_", _U30),
    ("Cerebras key", "csk-", _A30),
    ("NVIDIA key", "nvapi-", _U30),
    ("Anyscale key", "esecret_", _A20),
    ("Voyage key", "pa-", _U + "{43}"),
    ("Jina key", "jina_", _U30),
    ("Pinecone key", "pcsk_ pckey_", _U30),
    ("LangSmith key", "lsv2_pt_ lsv2_sk_ ls__", _U30),
    ("LlamaCloud key", "llx-", _A30),
    ("Tavily key", "tvly-", _U20),
    ("Firecrawl key", "fc-", _H + "{32}"),
    ("Weights & Biases key", "wandb_v1_", _U30),
    ("RunPod key", "rpa_", _A30),
    ("E2B key", "e2b_", _H32),
    ("Cursor key", "crsr_", _A30),
    ("Context7 key", "ctx7sk-", _U30),
    ("Amazon Bedrock key", "ABSK bedrock-api-key-", _B + "{50,}" + _PAD),
    # Clouds
    ("AWS access key", "AKIA ASIA ABIA ACCA", "[A-Z0-9]{16}"),
    ("AWS session token", "IQoJb3JpZ2lu FwoGZXIvYXdz FQoGZXIvYXdz", _BASE64),
    ("AWS AppSync key", "da2-", "[a-z0-9]{26}"),
    ("Amazon MWS token", "amzn.mws.", _UUID),
    ("Google API key", "AIza", _U30),
    ("Google API key", "AQ.Ab", _U30),
    ("Google OAuth client secret", "GOCSPX-", _U20),
    ("Google access token", "ya29.", _DOTTED),
    ("Google refresh token", "1//0", _U30),
    ("Firebase messaging key", "AAAA", _U + "{7}:APA91" + _U30),
    ("Alibaba Cloud access key", "LTAI", _A + "{12,26}"),
    ("Tencent Cloud secret id", "AKID", _A + "{32}"),
    ("Yandex Cloud key", "AQVN y0_", _U30),
    ("DigitalOcean token", "dop_v1_ doo_v1_ dor_v1_", _A30),
    ("Cloudflare token", "cfut_ cfat_ cfk_", _A30),
    ("Cloudflare origin key", "v1.0-", _H + "{24}-" + _H32),
    ("OpenShift token", "sha256~", _U + "{43}"),
    ("Tailscale key", "tskey-", _U20),
    # Forges and CI
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", rf"(?:\d+_eyJ{_DOTTED}|{_A20})"),
    ("GitHub token", "github_pat_", r"\w{30,}"),
    (
        "GitLab token",
        "glpat- gldt- glrt- glrtr- glptt- glcbt- glft- glimt- glagent- gloas- glsoat- glffct- glwt- GR1348941",
        _U + r"{18,}(?:\.[0-9a-z]{2}\.[0-9a-z]{9}|\.[0-9a-z]{9}\b)?",
    ),
    ("Bitbucket token", "ATBB BBDC-", r"[\w+/=-]{24,}"),
    ("Atlassian token", "ATATT ATCTT ATOA", r"[\w=-]{30,}"),
    ("Sourcegraph token", "sgp_", r"\w{40,}"),
    ("CircleCI token", "CCIPAT_ CCIPRJ_", r"\w{30,}"),
    ("Buildkite token", "bkua_ bkaa_ bkaj_ bkct_ bkpt_", _U30),
    ("Harness token", "pat. sat.", rf"{_U}{{22}}\.{_H}{{24}}\.{_A20}"),
    ("Octopus Deploy key", "API-", "[A-Z0-9]{26,}"),
    ("SonarQube token", "squ_ sqp_ sqa_ sqco_", _A30),
    ("Snyk token", "snyk_uat. snyk_sat.", _DOTTED),
    # Package and container registries
    ("npm token", "npm_", _A30),
    ("PyPI token", "pypi-", rf"(?:AgE{_U20}|{_U}{{50,}})"),
    ("RubyGems key", "rubygems_", _A30),
    ("NuGet key", "oy2", "[a-z0-9]{40,46}"),
    ("crates.io token", "cio", _A + "{32}"),
    ("Clojars token", "CLOJARS_", _A30),
    ("JSR token", "jsrp_ jsrw_", _A30),
    ("Docker token", "dckr_pat_ dckr_oat_", _U20),
    ("Docker Swarm token", "SWMTKN-1- SWMKEY-1-", _BASE64),
    ("JFrog token", "AKCp cmVmdGtu", _A + "{50,}"),
    ("Open VSX token", "ovsxat_ ovsxp_", _U30),
    # Payments and commerce
    ("Stripe key", "sk_live_ sk_test_ sk_prod_ sk_org_ rk_live_ rk_test_ rk_prod_", _A + "{16,}"),
    ("webhook signing secret", "whsec_", _B + "{20,}" + _PAD),
    ("Square token", "sq0atp- sq0csp- sq0csb-", _U20),
    ("Square token", "EAAA", r"[\w+-]{56,64}(?![\w+/=-])"),
    ("Braintree token", "access_token$production$ access_token$sandbox$", r"\w{8,32}\$" + _A20),
    ("PayPal token", "A21AA", _U + "{60,}"),
    ("Plaid token", "access-production- access-development- access-sandbox-", _UUID),
    ("Razorpay key", "rzp_live_", _A + "{14,}"),
    ("Paddle key", "pdl_live_apikey_ pdl_sdbx_apikey_ pdl_ntfset_", _U30),
    ("Polar token", "polar_oat_ polar_pat_ polar_at_", _U30),
    ("Flutterwave key", "FLWSECK- FLWSECK_TEST-", _A + "{12,}(?:-X)?"),
    ("Mercado Pago token", "APP_USR-", r"\d{8,20}-\d{6}-" + _U30),
    ("Shopify token", "shpat_ shpca_ shppa_ shpss_", _A30),
    ("WooCommerce secret", "cs_", _H + "{40}"),
    ("Shippo token", "shippo_live_ shippo_test_", _A30),
    ("EasyPost key", "EZAK EZTK", _A + "{50,}"),
    ("Duffel token", "duffel_live_ duffel_test_", _U30),
    # Chat and mail
    ("Slack token", "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xoxo- xapp- xwfp- xoxe.xoxp- xoxe.xoxb-", _U20),
    ("Slack cookie", "xoxd-", r"[\w%+/=-]{30,}"),
    ("Twilio key", "SK", _H + "{32}"),
    ("SendGrid key", "SG.", rf"{_U}{{16,40}}\.{_U20}"),
    ("Mailgun key", "key-", "[0-9a-z]{32}"),
    ("Brevo key", "xkeysib- xsmtpsib-", _U30),
    ("Resend key", "re_", rf"(?:{_A}{{6,10}}_{_A20}|{_A30})"),
    ("MailerSend token", "mlsn.", _A30),
    ("Meta access token", "EAA", _A + r"{80,}(?![+/=])"),
    ("X bearer token", "AAAAAAAAAAAAAAAAAAAAA", r"(?=[\w%]{30,90}%3D)[\w%]{60,}"),
    ("OneSignal key", "os_v2_app_ os_v2_org_", _A30),
    # Hosting
    ("Heroku token", "HRKU-", _U30),
    ("Netlify token", "nfp_ nfc_ nfo_ nfu_ nfb_", _A30),
    ("Vercel token", "vcp_ vci_ vca_ vcr_ vck_ vercel_blob_rw_", r"\w{24,}"),
    ("Fly.io token", "fo1_ fm1r_ fm1a_ fm2_", _BASE64),
    ("Render key", "rnd_", _A20),
    ("Deno Deploy token", "ddp_ ddo_", _A30),
    ("Pulumi token", "pul-", _A30),
    ("Scalingo token", "tk-us-", _U30),
    # Data platforms
    ("Supabase key", "sbp_ sb_secret_", _U20),
    ("Neon credential", "napi_", _A + "{40,}"),
    ("Neon credential", "npg_", _A + "{12,}"),
    ("PlanetScale credential", "pscale_tkn_ pscale_pw_ pscale_oauth_", _DOTTED),
    ("Databricks token", "dapi dose", _H32 + r"(?:-\d)?"),
    ("Aiven password", "AVNS_", _U + "{14,}"),
    ("MongoDB Atlas secret", "mdb_sa_sk_", _U30),
    ("CockroachDB key", "CCDB1_", _U30),
    ("Confluent secret", "cflt", _B + "{60}"),
    ("Xata key", "xau_", _A30),
    ("dbt token", "dbtc_ dbtu_", _U30),
    ("Prefect key", "pnu_ pnb_", _A30),
    ("Airtable token", "pat", rf"{_A}{{14}}\.{_A}{{40,}}"),
    ("Elastic Cloud key", "essu_", _BASE64),
    # Secrets platforms
    ("Vault token", "hvs. hvb. hvr.", _U20),
    ("Vault token", "s.", _A + r"{24}(?![\w(])"),
    ("Doppler token", "dp.pt. dp.st. dp.sa. dp.ct. dp.said. dp.scim. dp.audit.", _DOTTED),
    ("1Password service token", "ops_", "eyJ" + _BASE64),
    ("1Password secret key", "A3-", "[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}"),
    ("Infisical token", "st.", rf"{_UUID}\.{_DOTTED}"),
    ("age secret key", "AGE-SECRET-KEY-1 AGE-SECRET-KEY-PQ-1", _A30),
    ("Laravel application key", "base64:", _B + "{43}="),
    ("encoded private key", "LS0tLS1CRUdJTiBQUklWQVRF LS0tLS1CRUdJTiBSU0EgUFJJ LS0tLS1CRUdJTiBFQyBQUklW", _BASE64),
    ("encoded private key", "LS0tLS1CRUdJTiBPUEVOU1NI b3BlbnNzaC1rZXktdjE", _BASE64),
    # Monitoring
    ("Sentry token", "sntrys_ sntryu_ sntrya_ sntryi_", r"[\w+/=]{30,}"),
    ("Grafana token", "glsa_ glc_ eyJrIjoi", _BASE64),
    ("New Relic key", "NRAK- NRAA- NRII- NRIQ- NRRA-", _U20),
    ("Datadog token", "ddpat_ ddapp_", _U30),
    ("Dynatrace token", "dt0c01. dt0s01. dt0s02. dt0s16.", _DOTTED),
    ("Honeycomb key", "hcaik_ hcxik_ hcamk_ hcxmk_", _A20),
    ("Axiom token", "xaat- xapt-", _UUID),
    ("PostHog personal key", "phx_ phs_", _A30),
    ("Logfire token", "pylf_v1_ pylf_v2_", _U30),
    ("PagerDuty token", "pdus+_", _BASE64),
    # Developer SaaS
    ("Linear key", "lin_api_ lin_oauth_ lin_wh_", _A30),
    ("Notion token", "ntn_ secret_", _A + "{40,}"),
    ("Figma token", "figd_ figu_ figo_", _U30),
    ("Postman key", "PMAK- PMAT-", _U20),
    ("HubSpot token", "pat-na1- pat-na2- pat-eu1- pat-ap1-", _UUID),
    ("Dropbox token", "sl.", rf"(?:u\.)?{_U}{{100,}}"),
    ("Contentful token", "CFPAT-", _U30),
    ("Mapbox secret token", "sk.", rf"eyJ{_U}{{10,}}\.{_U}{{16,}}"),
    ("LaunchDarkly key", "api- sdk-", _UUID),
    ("Typeform token", "tfp_", _U30),
    ("ReadMe key", "rdme_", _A30),
    ("Frame.io token", "fio-u-", _U30),
    ("Adobe client secret", "p8e-", _U30),
    ("Apify token", "apify_api_", _A30),
    ("Trigger.dev key", "tr_prod_ tr_dev_ tr_stg_ tr_pat_", _A20),
    ("Inngest signing key", "signkey-prod- signkey-test- signkey-branch-", _A30),
    ("Ory token", "ory_pat_ ory_at_ ory_rt_ ory_st_ ory_wak_", _DOTTED),
    ("Stytch secret", "secret-live- secret-test-", _U30 + _PAD),
    ("Intercom token", "dG9rO", _B + "{50,}" + _PAD),
    ("Salesforce token", "00D", _A + "{12,15}!" + _DOTTED),
    ("Salesforce token", "5Aep861", _DOTTED),
    ("secret key", "sk_", rf"(?:[a-z]{{2,10}}_)?{_A}{{28}}{_U}*"),
    ("JSON Web Token", "eyJ", _JWT_BODY),
)

# Tokens whose mark is not at the start. kind, a mark to look for first, the whole token
MARKED = (
    ("Azure key", "JQQJ99", _A + "{52}JQQJ99" + _A + "{18,30}" + _PAD),
    ("Azure storage key", "+ASt", _B + r"{76}\+ASt" + _B + "{6}=="),
    ("Azure Functions key", "AzFu", _U + "{44}AzFu" + _U + "{6}=="),
    ("Azure container registry key", "+ACR", _B + r"{42}\+ACR" + _B + "{6}"),
    ("Terraform Cloud token", ".atlasv1.", _A + r"{14}\.atlasv1\." + _U30),
    ("Mailchimp key", "-us", _H + r"{32}-us\d{1,2}"),
    ("Telegram bot token", ":A", r"\d{8,12}:A" + _U + r"{32,36}(?![\w-])"),
    ("New Relic licence key", "NRAL", _A + "{36}NRAL"),
    ("Discord bot token", ".", rf"[MNO]{_U}{{22,27}}\.{_U}{{6}}\.{_U}{{27,40}}"),
)


_IN_TOKENS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.+/~:$!%"
# These two are matched against `IndexedText.shape`.
_LONG_WORD = rb"D[aDs]{7,}+(?<=[aDs]{16})"
_DENSE = rb"D(?:(?<=aD)D[aD]|a{1,2}D[aDs]{0,12}?aD|aD[aDs]*?DD|D{9}|D{4}(?:sD{4,6}){3}|(?:a+D+){4})"
_SHORTEST = 16
_MOST_MISSES = 3
# A word also starts after an escaped line end, or after a percent-encoded `=` or space.
_WORD_STARTS = r"(?:(?<=\\)[nrt](?!pm_|tn_|fp_|8_|e_|k_)|%[23][0-9A-F])?([A-Za-z0-9]+)"
_WORD_EDGE = r"(?:(?<![A-Za-z0-9\\])|(?<=/bot)|(?<=\\[nrt])|(?<=%[23][0-9A-F]))"

ENTRA = "Microsoft Entra client secret"
# 37 characters with the mark 7Q~, and 40 with 8Q~. Any of them may be a full stop, even the last.
_ENTRA = r"[\w~.-]{3}(?:8Q~[\w~.-]{34}|[78]Q~[\w~.-]{31}(?:[\w~.-]{0,2}[\w~-])?)(?![A-Za-z0-9])"


def find(indexed: IndexedText) -> Iterator[Found]:
    text = indexed.text
    done = 0
    for start, end in _runs(indexed):
        for found in _prefixed(text, max(start, done), end):
            done = found.end
            yield found
        if end - start >= 34:
            yield from _marked(text, start, text[start:end])
    if "Q~" in text:
        yield from _entra(text)


def _entra(text: str) -> Iterator[Found]:
    """Full stops and tildes can break one into words too short to start a run, so its mark is looked for directly."""
    for mark in compiled("[78]Q~").finditer(text, 3):
        match = compiled(_WORD_EDGE + _ENTRA).match(text, mark.start() - 3)
        if match and not is_made_up(match[0].replace(".", ""), variety=12):
            yield Found(match.start(), match.end(), ENTRA)


def _runs(indexed: IndexedText) -> Iterator[tuple[int, int]]:
    """Runs of token characters around each long word whose capitals and digits are too close for a name or a date."""
    end = 0
    if len(indexed.shape) < REACH and all(len(word) < _SHORTEST for word in indexed.shape.split()):
        return
    dense = compiled_bytes(_DENSE)
    for word in compiled_bytes(_LONG_WORD).finditer(indexed.shape):
        at, word_end = word.span()
        if at < end or not dense.search(indexed.shape, at, min(word_end, at + 200)):
            continue
        lead = indexed.text[max(end, at - 200) : at]
        rest = compiled(r"[\w.+/~:$!%-]*").match(indexed.text, at)
        end = rest.end() if rest else at
        yield at - len(lead) + len(lead.rstrip(_IN_TOKENS)), end


@cache
def _rows() -> dict[str, list[tuple[str, str, str]]]:
    """Each prefix with its body and kind, under its first two characters, in the table's order."""
    rows: dict[str, list[tuple[str, str, str]]] = {}
    for kind, prefixes, body in PREFIXED:
        for prefix in prefixes.split():
            rows.setdefault(prefix[:2], []).append((prefix, body, kind))
    return rows


def _prefixed(text: str, start: int, end: int) -> Iterator[Found]:
    rows = _rows()
    misses: dict[str, int] = {}
    for word in compiled(_WORD_STARTS).finditer(text, start, end):
        at = word.start(1)
        if at > end - _SHORTEST + 4:
            break
        for prefix, body, kind in rows.get(text[at : at + 2], ()):
            # A miss may have read the whole run, so a row gets only a few tries in each.
            if at < start or not text.startswith(prefix, at) or misses.get(body, 0) > _MOST_MISSES:
                continue
            stop = _body_end(text, at, prefix, body)
            if stop:
                stop = _past_jwt(text, at + len(prefix), stop, misses)
                if text[at - 1 : at] == text[stop - 1] == "_":  # _emphasis_
                    stop -= 1
                start = stop
                yield Found(at, stop, kind)
            else:
                misses[body] = misses.get(body, 0) + 1


def _past_jwt(text: str, body: int, stop: int, misses: dict[str, int]) -> int:
    """Vendors put their prefix before a JWT too, and their usual shape would end inside its first part."""
    opening = text.find("eyJ", body, min(stop, body + 40))
    if opening < 0 or misses.get("inner JWT", 0) > _MOST_MISSES:
        return stop
    if match := compiled(_JWT_BODY).match(text, opening + len("eyJ")):
        return max(stop, match.end())
    misses["inner JWT"] = misses.get("inner JWT", 0) + 1
    return stop


def _body_end(text: str, at: int, prefix: str, body: str) -> int:
    """Where the token that starts at `at` ends, or 0 if there is none."""
    opening = text[at + len(prefix) : at + len(prefix) + 60].partition(" ")[0]
    if len(prefix) < 4 and not _is_real(opening):
        return 0  # saves compiling a pattern for every name that starts like a token
    match = compiled(body).match(text, at + len(prefix))
    if not match or _is_alphanumeric(text[match.end() : match.end() + 1]):
        return 0
    if prefix.isalnum() and _inside_base64(text, at):
        return 0
    return match.end() if _is_real(match[0]) else 0


def _marked(text: str, start: int, run: str) -> Iterator[Found]:
    for kind, mark, pattern in MARKED:
        if mark not in run or (mark == "." and not compiled(r"\.[\w-]{6}\.[\w-]{27}").search(run)):
            continue
        whole = compiled(rf"{_WORD_EDGE}{pattern}(?![A-Za-z0-9])")
        for match in whole.finditer(text, start, start + len(run) + 3):
            if _is_real(match[0]):
                yield Found(match.start(), match.end(), kind)


def _is_real(body: str) -> bool:
    """Behind a vendor's prefix, one long word that no person would write is enough."""
    long_words = compiled("[A-Za-z0-9]{16,}").findall(body[:JUDGED])
    return (any(map(_is_jumbled, long_words)) or looks_random(body)) and not is_made_up(body, variety=2)


def _is_jumbled(word: str) -> bool:
    if word.isalpha():
        return len(word) < 4 * sum(map(str.isupper, word)) < 4 * len(word)
    return not word.isdigit() and not word.rstrip("0123456789").isalpha()


def _is_alphanumeric(character: str) -> bool:
    return character.isascii() and character.isalnum()


def _inside_base64(text: str, at: int) -> bool:
    """In an encoded image or checksum, any few letters will follow a `+` or `/` by chance."""
    before = text[max(0, at - 24) : at]
    return before.endswith(("+", "/")) and bool(compiled("[A-Za-z0-9+/]+").fullmatch(before)) and looks_random(before)

"""Find a literal value under a credential's name, in config, code, markdown and command-line syntax."""

import re
from collections.abc import Iterator

from memtend.secrets.keywords import REACH, Found, Haystack, compiled
from memtend.secrets.names import PASSWORD, SECRET, class_of, fits
from memtend.secrets.tables import labelled_cells
from memtend.secrets.values import (
    JUDGED,
    is_capitals,
    is_expression,
    is_literal,
    is_mixed,
    is_password_in_prose,
    is_token,
    looks_random,
    read_value,
)

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_LONGEST_NAME = 80

# The rest of a name, what closes it (quotes, bold, a bracket) and the sign that a value follows.
_SIGN = (
    r"([\w.-]{0,40}+)(?:\\?[\"'`*\])]){0,4}+(?: \([\w ]{1,20}\)\**)?[ \t]{0,40}+"
    r"(:=|=>|[?+]?=(?![=~])|:(?!:)-?|(?:\|\||\?\?|or|string =)(?= [\"'])|[>|：{]|[,(](?= ?[\"'](?!value))"
    r"|(?<=\")(?=,|\s{0,40}\})|(?=</\w+>|[\s,]{0,80}+\\?\"?(?:Parameter)?[vV]alue)"
    r"|(?<=[ \t])(?=[\"'`]|[A-Za-z]*+[0-9!@#$%^&*+]\S|[A-Za-z][\w-]{7}|[a-z]{6,7}(?: -|`|\r?\n|$)))"
)
_LEAD = r"(?:\*\*|__|`(?= ))?[ \t]{0,40}(?:\*\*(?!\*)|[bruN@](?=[\"']))?"
# After a colon, a type may come before the value, or the value may stand alone on the next line.
_TYPE_OR_BREAK = (
    r"&?(?:'static )?[A-Za-z][\w.\[\]<>| ?]{1,30}? ?= ?[bru]?(?=[\"'])"
    r"|(?:[|>][+-]?)?\r?\n[ \t]{1,80}(?=[^\s:]{6,4000}+(?:\r?\n|\Z))"
)
_PAIRED_VALUE = r"(?i)\\?[\"']?(?:</\w+>)?[\s,]{0,80}(?:<string>|\\?[\"'<]?(?:parameter)?value\\?[\"']?(?: ?[:=] ?|>))"
_PAIRED_NAME = r"(?i)(?:name|key)\\?[\"']?(?: ?[:=] ?\\?[\"']?|>)$"
_PAIR_BEFORE = r";\s?(?:\w+ )?$|\w=[^\s,]+ $"  # as in a connection string
_NETRC_BEFORE = r"\bmachine \S+ login \S+ $"
_NEXT_PAIR = r"[;,&][A-Za-z_.]{3,40}=|,[a-z][A-Za-z]{2,30}:|,[a-z]\.[a-z]{2}|</[a-z]"


def find(haystack: Haystack) -> Iterator[Found]:
    text = haystack.text
    for ends in haystack.keywords.values():
        sign = compiled(_SIGN)
        done = 0
        for at in ends:
            match = at > done and sign.match(text, at)
            if not match:
                continue
            done = end = match.end(1)
            lead = text[max(0, at - _LONGEST_NAME) : at]
            start = at - len(lead) + len(lead.rstrip(_NAME_CHARACTERS))
            name_class = class_of(text[start:end])
            if not name_class or text.endswith("::", 0, start) or _is_another_pass(haystack, start, end):
                continue
            key = _Key(haystack, start, end, name_class)
            spans = key.cells(match.end()) if match[2] == "|" else [key.value(match[2], match.end())]
            done = max(done, key.read_to)
            for span in filter(None, spans):
                yield *span, "password" if name_class == PASSWORD else "credential"


def _is_another_pass(haystack: Haystack, start: int, end: int) -> bool:
    """In "first pass: ..." and "tests pass: ...", the word before gives it another meaning."""
    if haystack.folded[start - 1 : end + 1] != b" pass:":
        return False
    owner = haystack.before(start - 1, 20).rpartition(" ")[2]
    return owner.isalpha() and class_of(f"{owner}_pass") != PASSWORD


class _Key:
    """A credential's name in a text, with a method for each syntax that can give it a value."""

    def __init__(self, haystack: Haystack, start: int, end: int, name_class: str) -> None:
        self.haystack, self.text = haystack, haystack.text
        self.start, self.end, self.name_class = start, end, name_class
        self.name = self.text[start:end]
        self.read_to = 0  # how far a long bare value reached; reading it again from each name inside is quadratic

    def value(self, sign: str, at: int) -> tuple[int, int] | None:
        if sign in ("", ",") and (paired := self._paired()):
            return paired
        if sign == "":
            return self._spaced(at) if self.text[at - 1] in " \t" else None
        if sign == ">":
            return self._element(at)
        if sign == "{":
            return self._block_default(at)
        if sign in ",(":
            return self._argument(sign, at)
        return self._assigned(sign, at)

    def cells(self, at: int) -> list[tuple[int, int] | None]:
        """`| Password | value |`, or a column headed Password."""
        values = ((span, self.text[span[0] : span[1]]) for span in labelled_cells(self.haystack, at))
        return [span for span, value in values if not is_expression(value) and self._accepts(value, words_too=False)]

    def _accepts(self, value: str, *, words_too: bool) -> bool:
        return fits(self.name, value, words_too=words_too)

    def _assigned(self, sign: str, at: int) -> tuple[int, int] | None:
        text = self.text
        if text.endswith("${", 0, self.start):
            return self._default(at)
        lead = compiled(_LEAD).match(text, at)
        begin = lead.end() if lead else at
        if text.startswith("${", begin) or text.startswith(('"${', "'${"), begin):
            inner = compiled(r".?\$\{[\w.-]{1,80}:[-=]?").match(text, begin)
            return self._default(inner.end()) if inner else None
        if sign == ":" and (skipped := compiled(_TYPE_OR_BREAK).match(text, begin)):
            begin = skipped.end()
        previous = text[self.start - 1 : self.start]
        if text.endswith(previous, 0, begin + 1) and previous in ("`", '"', "'") and self.end + len(sign) == begin:
            return None  # the quote closes a mention of `name=`
        before = self.haystack.before(self.start, 60)
        in_list = (";" in before or "=" in before) and bool(compiled(_PAIR_BEFORE).search(before))
        start, end, quoted = read_value(text, begin, "&#" if previous in ("?", "&") else ";" * (";" in before))
        if quoted:
            return (start, end) if self._accepts(text[start:end], words_too=not _is_in_code(text, start, end)) else None
        if end - start > JUDGED:
            self.read_to = end
        return self._bare(sign, start, end, spaced=begin > at, in_list=in_list)

    def _bare(self, sign: str, start: int, end: int, *, spaced: bool, in_list: bool) -> tuple[int, int] | None:
        value = self.text[start:end]
        if next_pair := compiled(_NEXT_PAIR).search(value):
            value, end = value[: next_pair.start()], start + next_pair.start()
        if value[:1] + value[-1:] == "{}" and in_list and is_password_in_prose(value[1:-1]):
            return start + 1, end - 1  # ODBC and JDBC quote with braces
        if len(value) < 6 or not is_literal(value) or is_expression(value):
            return None
        before = self.haystack.before(self.start)
        if sign == ":" and not spaced and before.endswith((":", "/")):
            return None  # a segment of an ARN, an address or a path
        rest = self.haystack.after(end).strip()
        alone = not before.strip(" \t-*>") and (not rest or rest[0] == "#")
        if sign == "=" and not spaced:
            setting = self.name.isupper() or self.name.startswith("-") or in_list
            words_too = setting or (alone and ("." in self.name or not before)) or is_capitals(value)
        else:
            in_config = sign == ":" or (not before and value.isalpha())
            words_too = is_capitals(value) or (alone and in_config and self._is_a_setting(value))
        is_name = value.replace("_", "").isalnum() and value[0].isalpha()
        if is_name and not words_too and "_" in value and not looks_random(value) and not value[-2:].isdigit():
            return None
        return (start, end) if self._accepts(value, words_too=words_too) else None

    def _is_a_setting(self, value: str) -> bool:
        """In `password: word` on a line of its own, the word may still be a type or a remark."""
        if compiled(r"(?:[A-Z][a-z]+)+|[a-z]+(?:[A-Z_][a-z]+)+").fullmatch(value[:JUDGED]):
            return False
        return self.name.islower() or self.name.isupper() or len(value) > 13

    def _default(self, at: int) -> tuple[int, int] | None:
        """`${PASSWORD:-value}`"""
        match = compiled(r"[\"']?([^\s}\"'?][^\s}\"']{3,200})[\"']?\}").match(self.text, at)
        return match.span(1) if match and self._accepts(match[1], words_too=True) else None

    def _spaced(self, at: int) -> tuple[int, int] | None:
        """`--password value`, `ENV TOKEN value`, `requirepass value`, `PASSWORD 'value'`"""
        flag = self.name.startswith("-")
        in_netrc = self.name == "password" and compiled(_NETRC_BEFORE).search(self.haystack.before(self.start))
        if not (flag or in_netrc) and self.text[at : at + 40].partition(" ")[0].isalpha():
            return None  # the next word of a sentence
        start, end, quoted = read_value(self.text, at)
        if end - start > JUDGED:
            self.read_to = end
        value = self.text[start:end].partition("</")[0]
        end = start + len(value)
        if len(value) < 6 or value[0] == "-" or (not quoted and is_expression(value)):
            return None
        if flag:
            ends = quoted or self.haystack.after(end, 4).lstrip()[:1] in ("", "-", "`", "\\")
            ends = ends and not self.haystack.before(self.start, 8).endswith((" the ", " and ", " or ", " a "))
            accepted = self._accepts(value, words_too=ends and not _is_metavariable(value, self.name))
        elif in_netrc or (self.name in ("PASSWORD", "password") and self.text[at] == "'"):
            accepted = " " not in value and is_literal(value)
        elif self.name_class == PASSWORD:
            accepted = is_password_in_prose(value)
        else:
            accepted = len(value) >= 20 and is_token(value) and (self.name_class == SECRET or not _is_digest(value))
        return (start, end) if accepted else None

    def _element(self, at: int) -> tuple[int, int] | None:
        """`<password>value</password>`"""
        match = compiled(r"\s{0,80}(?:<!\[CDATA\[)?([^\s<]{4,2000}?)(?:\]\]>)?\s{0,80}</").match(self.text, at)
        return match.span(1) if match and self._accepts(match[1], words_too=True) else None

    def _block_default(self, at: int) -> tuple[int, int] | None:
        """`variable "password" { default = "value" }`"""
        if not self.text.endswith('variable "', 0, self.start):
            return None
        match = compiled(r'[^{}]{0,300}?\bdefault += "([^"\n]{6,2000})"').match(self.text, at)
        return match.span(1) if match and self._accepts(match[1], words_too=True) else None

    def _argument(self, sign: str, at: int) -> tuple[int, int] | None:
        """`setPassword("value")`, `put("password", "value")`"""
        method = self.name.rpartition(".")[2].lower()
        if sign == "(" and not method.startswith(("set", "with", "pass", "api", "secret")):
            return None
        if sign == "," and not self.text.endswith(('("', "('", '["--'), 0, self.start + 2 * self.name.startswith("--")):
            return None
        start, end, quoted = read_value(self.text, at + self.text.startswith(" ", at, at + 1), r"\w\W")
        return (start, end) if quoted and self._accepts(self.text[start:end], words_too=False) else None

    def _paired(self) -> tuple[int, int] | None:
        """`name: PASSWORD`, then `value: ...` on the same line or the next."""
        before = self.haystack.before(self.start, 12).lower()
        if not ("name" in before or "key" in before) or not compiled(_PAIRED_NAME).search(before):
            return None
        match = compiled(_PAIRED_VALUE).match(self.text, self.end) or self._sibling_value()
        if not match:
            return None
        start, end, _ = read_value(self.text, match.end(), "<")
        return (start, end) if self._accepts(self.text[start:end], words_too=True) else None

    def _sibling_value(self) -> re.Match[str] | None:
        """The `"value"` member of the JSON object around the name, wherever in it."""
        opening = self.text.rfind("{", max(0, self.start - REACH), self.start)
        closing = self.text.find("}", opening, self.end + REACH) if opening >= 0 else -1
        return compiled(r'"value": ?').search(self.text, opening, closing) if closing >= self.end else None


def _is_in_code(text: str, start: int, end: int) -> bool:
    """Words in backticks, or in capitals with underscores, more often name a setting than give its value."""
    value = text[start:end]
    return (text[end] == "`" and not is_capitals(value)) or ("_" in value and value.isupper())


def _is_metavariable(value: str, flag: str) -> bool:
    return value.isupper() and not is_mixed(value) and ("_" in value or value.lower() in flag)


def _is_digest(value: str) -> bool:
    return not value.strip("0123456789abcdef-")

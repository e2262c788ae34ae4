"""Find a literal value under a credential's name, in config, code, markdown and command-line syntax."""

from collections.abc import Iterator

from memtend.redaction.haystack import Found, Haystack, compiled
from memtend.redaction.names import PASSWORD, SECRET, TOKEN, class_of
from memtend.redaction.values import (
    JUDGED,
    is_expression,
    is_literal,
    is_mixed,
    is_password_in_prose,
    is_strong,
    is_token,
    looks_random,
    read_value,
)

_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_LONGEST_NAME = 80

# The rest of a name, what closes it (quotes, bold, a bracket) and the sign that a value follows.
_SIGN = (
    r"([\w.-]{0,40}+)(?:\\?[\"'`*\]]){0,4}+(?: \([\w ]{1,20}\)\**)?[ \t]{0,40}+"
    r"(:=|=>|[?+]?=(?![=~])|:(?!:)-?|[>|：]|(?=[\s,<]{0,80}+(?:/\w+>\s*<)?\\?\"?(?:Parameter)?[vV]alue)|[,(](?= ?[\"'])"
    r"|(?<=[ \t])(?=[\"'`]|[A-Za-z]*+[0-9!@#$%^&*+]\S|[A-Za-z][\w-]{7}|[a-z]{6,7}(?: -|`|\r?\n|$)))"
)
_TYPE = r"&?(?:'static )?[A-Za-z][\w.\[\]<>| ?]{1,30}? ?= ?(?=[bru]?[\"'])"
_PAIRED_VALUE = r"(?i)\\?[\"']?(?:</\w+>)?[\s,]{0,80}\\?[\"'<]?(?:parameter)?value\\?[\"']?(?: ?[:=] ?|>)"
_PAIRED_NAME = r"(?i)(?:name|key)\\?[\"']?(?: ?[:=] ?\\?[\"']?|>)$"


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
            if not name_class:
                continue
            key = _Key(haystack, start, end, name_class)
            span = key.value(match[2], match.end())
            done = max(done, key.read_to)
            if span:
                yield *span, "password" if name_class == PASSWORD else "credential"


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
            return self._spaced(at)
        if sign == ">":
            return self._element(at)
        if sign == "|":
            return self._table_cell(at)
        if sign in ",(":
            return self._argument(sign, at)
        return self._assigned(sign, at)

    def _accepts(self, value: str, *, words_too: bool) -> bool:
        """`words_too` when the syntax shows that the value is neither prose nor a variable."""
        if " " in value:
            return words_too and self.name_class == PASSWORD and _is_passphrase(value)
        if self.name_class == TOKEN:
            return is_token(value)
        if self.name_class == SECRET:
            if compiled(r"(?:[A-Za-z]+\d{0,2}[_.:-])+[A-Za-z]*\d{0,3}").fullmatch(value[:JUDGED]):
                return is_token(value)  # the name of a resource
            return is_strong(value) or (words_too and self.name.isupper() and len(value) > 9 and is_literal(value))
        return is_strong(value) or (words_too and len(value) > 5 and is_literal(value))

    def _assigned(self, sign: str, at: int) -> tuple[int, int] | None:
        text = self.text
        if text.endswith("${", 0, self.start):
            return self._default(at)
        lead = compiled(r"(?:\*\*|__|`(?= ))?[ \t]{0,40}(?:\*\*(?!\*)|[bru@](?=[\"']))?").match(text, at)
        begin = lead.end() if lead else at
        if text.startswith("${", begin) or text.startswith(('"${', "'${"), begin):
            inner = compiled(r".?\$\{[\w.-]{1,80}:[-=]?").match(text, begin)
            return self._default(inner.end()) if inner else None
        if sign == ":":
            below = compiled(r"[|>][+-]?\r?\n[ \t]{1,80}").match(text, begin)
            typed = below or compiled(_TYPE).match(text, begin)
            begin = typed.end() + (text[typed.end() : typed.end() + 1] in "bru" and not below) if typed else begin
        previous = text[self.start - 1 : self.start]
        if text.endswith(previous, 0, begin + 1) and previous in ("`", '"', "'") and self.end + len(sign) == begin:
            return None  # the quote closes a mention of `name=`
        in_list = previous == ";" or ";" in self.haystack.before(self.start, 60).rpartition("  ")[2]
        start, end, quoted = read_value(text, begin, "&#" if previous in ("?", "&") else ";" if in_list else "")
        if quoted:
            return (start, end) if self._accepts(text[start:end], words_too=not _is_in_code(text, start, end)) else None
        if end - start > JUDGED:
            self.read_to = end
        return self._bare(sign, start, end, spaced=begin > at, in_list=in_list)

    def _bare(self, sign: str, start: int, end: int, *, spaced: bool, in_list: bool) -> tuple[int, int] | None:
        value = self.text[start:end]
        if next_pair := compiled(r"[;,&][A-Za-z_]{3,30}=|</[a-z]").search(value):
            value, end = value[: next_pair.start()], start + next_pair.start()
        if len(value) < 6 or is_expression(value):
            return None
        before = self.haystack.before(self.start)
        if sign == ":" and not spaced and before.endswith((":", "/")):
            return None  # a segment of an ARN, an address or a path
        rest = self.haystack.after(end).strip()
        alone = not before.strip(" \t-*>\ufeff") and (not rest or rest[0] == "#")
        if sign == "=" and not spaced:
            setting = self.name.isupper() or self.name.startswith("-") or in_list
            words_too = setting or (alone and ("." in self.name or not before)) or _is_capitals(value)
        else:
            words_too = _is_capitals(value) or (alone and sign == ":" and self._is_a_setting(value))
        is_name = value.replace("_", "").isalnum() and value[0].isalpha()
        if is_name and not words_too and "_" in value and not looks_random(value):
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
        if not flag and self.text[at : at + 40].partition(" ")[0].isalpha():
            return None  # the next word of a sentence
        start, end, quoted = read_value(self.text, at)
        if end - start > JUDGED:
            self.read_to = end
        value = self.text[start:end]
        if len(value) < 6 or value[0] == "-" or (not quoted and is_expression(value)):
            return None
        if flag:
            ends = quoted or self.haystack.after(end, 4).lstrip()[:1] in ("", "-", "`", "\\")
            accepted = self._accepts(value, words_too=ends and not _is_metavariable(value, self.name))
        elif self.name in ("PASSWORD", "password") and self.text[at] == "'":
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

    def _table_cell(self, at: int) -> tuple[int, int] | None:
        """`| Password | value |`"""
        match = compiled(r" {0,80}`?([^\s|`]{6,2000})`? {0,80}(?:\||\r?\n|$)").match(self.text, at)
        if not match or "|" not in self.haystack.before(self.start) or is_expression(match[1]):
            return None
        return match.span(1) if self._accepts(match[1], words_too=False) else None

    def _argument(self, sign: str, at: int) -> tuple[int, int] | None:
        """`setPassword("value")`, `put("password", "value")`"""
        if sign == "," and not self.text.endswith(('("', "('", '["--'), 0, self.start + 2 * self.name.startswith("--")):
            return None
        start, end, quoted = read_value(self.text, at + self.text.startswith(" ", at, at + 1), r"\w\W")
        return (start, end) if quoted and self._accepts(self.text[start:end], words_too=False) else None

    def _paired(self) -> tuple[int, int] | None:
        """`name: PASSWORD`, then `value: ...` on the same line or the next."""
        window = self.text[self.end : self.end + 100]
        if "value" not in window.lower() or not compiled(_PAIRED_NAME).search(self.haystack.before(self.start, 12)):
            return None
        match = compiled(_PAIRED_VALUE).match(self.text, self.end)
        if not match:
            return None
        start, end, _ = read_value(self.text, match.end(), "<")
        return (start, end) if self._accepts(self.text[start:end], words_too=True) else None


def _is_in_code(text: str, start: int, end: int) -> bool:
    """Words in backticks, or in capitals with underscores, more often name a setting than give its value."""
    value = text[start:end]
    return (text[end] == "`" and not _is_capitals(value)) or ("_" in value and value.isupper())


def _is_capitals(value: str) -> bool:
    return len(value) >= 8 and value.isalpha() and value.isupper()


def _is_metavariable(value: str, flag: str) -> bool:
    return value.isupper() and not is_mixed(value) and ("_" in value or value.lower() in flag)


def _is_passphrase(value: str) -> bool:
    """Several words, but not a sentence such as a label or an error message."""
    parts = value[:JUDGED].split()
    grammar = {"the", "a", "an", "is", "to", "of", "in", "for", "and", "or", "be", "must", "from", "if", "see", "as"}
    plain = all(part.isalnum() for part in parts) and value.islower()
    return len(parts) >= 3 and plain and grammar.isdisjoint(parts) and is_literal(value)


def _is_digest(value: str) -> bool:
    return not value.strip("0123456789abcdef-")

"""Find a literal value under a credential's name, in config, code, markdown and command-line syntax."""

import re
from collections.abc import Iterator

from memtend.secrets.indexed_text import REACH, Found, IndexedText, compiled, read_value
from memtend.secrets.values import (
    JUDGED,
    PASSWORD,
    SECRET,
    class_of,
    is_capitals,
    is_credential,
    is_expression,
    is_literal,
    is_mixed,
    is_password_in_prose,
    is_token,
    looks_random,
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
_TYPE_OR_VARIABLE = r"(?:[A-Z][a-z]+)+|[a-z]+(?:[A-Z_][a-z]+)+"  # SecretStr, userInput
_NEXT_PAIR = r"[;,&][A-Za-z_.]{3,40}=|,[a-z][A-Za-z]{2,30}:|,[a-z]\.[a-z]{2}|</[a-z]"


_Span = tuple[int, int]

# In a markdown table, a name labels the cell to its right or the column below it.
_CELL = r" {0,80}+`?([^\s|`]{6,2000}+)`? {0,80}+(?:\||\r?\n|\Z)"
_RULE = r"[^\n]{0,300}+\n[ >]{0,20}\|[ :|-]{3,2000}+\r?\n"
_ROW = r"[ >]{0,20}\|(?![ :|-]++\r?\n)[^\n]*\n?"  # another rule starts another table


class _Key:
    """A credential's name in a text, with a method for each syntax that can give it a value."""

    def __init__(self, indexed: IndexedText, start: int, end: int, name_class: str) -> None:
        self.indexed, self.text = indexed, indexed.text
        self.start, self.end, self.name_class = start, end, name_class
        self.name = self.text[start:end]
        self.read_to = 0  # how far a long bare value reached; reading it again from each name inside is quadratic

    def credentials(self, sign: str, at: int) -> Iterator[Found]:
        """What the name is given by `sign`, which ends at `at`."""
        kind = "password" if self.name_class == PASSWORD else "credential"
        if sign == "|":
            for start, end in self._cells(at):
                yield Found(start, end, kind)
        elif span := self._value(sign, at):
            yield Found(*span, kind)

    def _value(self, sign: str, at: int) -> _Span | None:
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

    def _cells(self, at: int) -> Iterator[_Span]:
        """`| Password | value |`, or a column headed Password."""
        for start, end in _labelled_cells(self.indexed, at):
            value = self.text[start:end]
            if not is_expression(value) and self._accepts(value, words_too=False):
                yield start, end

    def _accepts(self, value: str, *, words_too: bool) -> bool:
        return is_credential(self.name, value, words_too=words_too)

    def _assigned(self, sign: str, at: int) -> _Span | None:
        """`password = value`, `password: value`"""
        text = self.text
        if text.endswith("${", 0, self.start):
            return self._default(at)
        lead = compiled(_LEAD).match(text, at)
        begin = lead.end() if lead else at
        if text.startswith(("${", '"${', "'${"), begin):
            inner = compiled(r".?\$\{[\w.-]{1,80}:[-=]?").match(text, begin)
            return self._default(inner.end()) if inner else None
        if sign == ":" and (skipped := compiled(_TYPE_OR_BREAK).match(text, begin)):
            begin = skipped.end()
        if self._is_mention(sign, begin):
            return None
        return self._quoted_or_bare(sign, begin, spaced=begin > at)

    def _is_mention(self, sign: str, begin: int) -> bool:
        """Whether the quote at `begin` closes a mention of `name=`, and so opens no value."""
        quote = self.text[self.start - 1 : self.start]
        return quote in ("`", '"', "'") and self.text.endswith(quote, 0, begin + 1) and self.end + len(sign) == begin

    def _quoted_or_bare(self, sign: str, begin: int, *, spaced: bool) -> _Span | None:
        text, before = self.text, self.indexed.before(self.start, 60)
        stops = ";" if ";" in before else ""
        if text.endswith(("?", "&"), 0, self.start):
            stops = "&#"  # a URL's query
        start, end, quoted = read_value(text, begin, stops)
        if quoted:
            return (start, end) if self._accepts(text[start:end], words_too=not _is_in_code(text, start, end)) else None
        if end - start > JUDGED:
            self.read_to = end
        in_list = (";" in before or "=" in before) and bool(compiled(_PAIR_BEFORE).search(before))
        return self._bare(sign, start, end, spaced=spaced, in_list=in_list)

    def _bare(self, sign: str, start: int, end: int, *, spaced: bool, in_list: bool) -> _Span | None:
        value = compiled(_NEXT_PAIR).split(self.text[start:end], 1)[0]
        end = start + len(value)
        if in_list and _is_braced_password(value):
            return start + 1, end - 1
        if not _may_stand_bare(value) or self._is_segment(sign, spaced):
            return None
        if sign == "=" and not spaced:
            words_too = in_list or self._is_shell_setting(value, end)
        else:
            words_too = self._is_config_setting(sign, value, end)
        if not words_too and _is_variable(value):
            return None
        return (start, end) if self._accepts(value, words_too=words_too) else None

    def _is_segment(self, sign: str, spaced: bool) -> bool:
        """Whether the name is a part of an ARN, an address or a path."""
        return sign == ":" and not spaced and self.text.endswith((":", "/"), 0, self.start)

    def _is_alone(self, value_end: int) -> bool:
        """Whether the line holds only the name, its value and perhaps a comment."""
        rest = self.indexed.after(value_end).strip()
        return not self.indexed.before(self.start).strip(" \t-*>") and rest[:1] in ("", "#")

    def _is_shell_setting(self, value: str, end: int) -> bool:
        """Whether `name=word` sets a variable, an option or a property, as against passing an argument in code."""
        if self.name.isupper() or self.name.startswith("-") or is_capitals(value):
            return True
        return self._is_alone(end) and ("." in self.name or not self.indexed.before(self.start))

    def _is_config_setting(self, sign: str, value: str, end: int) -> bool:
        """In `password: word` on a line of its own, the word may still be a type or a remark."""
        if is_capitals(value):
            return True
        in_config = sign == ":" or (value.isalpha() and not self.indexed.before(self.start))
        if not in_config or not self._is_alone(end) or compiled(_TYPE_OR_VARIABLE).fullmatch(value[:JUDGED]):
            return False
        return self.name.islower() or self.name.isupper() or len(value) > 13

    def _default(self, at: int) -> _Span | None:
        """`${PASSWORD:-value}`"""
        match = compiled(r"[\"']?([^\s}\"'?][^\s}\"']{3,200})[\"']?\}").match(self.text, at)
        return match.span(1) if match and self._accepts(match[1], words_too=True) else None

    def _spaced(self, at: int) -> _Span | None:
        """`--password value`, `ENV TOKEN value`, `requirepass value`, `PASSWORD 'value'`"""
        is_option = self.name.startswith("-")
        if not is_option and self._is_word_of_sentence(at):
            return None
        start, end, quoted = read_value(self.text, at)
        if end - start > JUDGED:
            self.read_to = end
        value = self.text[start:end].partition("</")[0]
        end = start + len(value)
        if len(value) < 6 or value[0] == "-" or (not quoted and is_expression(value)):
            return None
        accepted = self._accepts_for_option(value, end, quoted) if is_option else self._accepts_after_word(value, at)
        return (start, end) if accepted else None

    def _is_word_of_sentence(self, at: int) -> bool:
        return self.text[at : at + 40].partition(" ")[0].isalpha() and not self._is_in_netrc()

    def _is_in_netrc(self) -> bool:
        return self.name == "password" and bool(compiled(_NETRC_BEFORE).search(self.indexed.before(self.start)))

    def _accepts_for_option(self, value: str, end: int, quoted: bool) -> bool:
        """A plain word counts in a command, but not in a sentence about the option or in its usage line."""
        is_whole = quoted or self.indexed.after(end, 4).lstrip()[:1] in ("", "-", "`", "\\")
        in_sentence = self.indexed.before(self.start, 8).endswith((" the ", " and ", " or ", " a "))
        return self._accepts(value, words_too=is_whole and not in_sentence and not _is_metavariable(value, self.name))

    def _accepts_after_word(self, value: str, at: int) -> bool:
        in_sql = self.name in ("PASSWORD", "password") and self.text[at] == "'"
        if in_sql or self._is_in_netrc():
            return " " not in value and is_literal(value)
        if self.name_class == PASSWORD:
            return is_password_in_prose(value)
        return len(value) >= 20 and is_token(value) and (self.name_class == SECRET or not _is_digest(value))

    def _element(self, at: int) -> _Span | None:
        """`<password>value</password>`"""
        match = compiled(r"\s{0,80}(?:<!\[CDATA\[)?([^\s<]{4,2000}?)(?:\]\]>)?\s{0,80}</").match(self.text, at)
        return match.span(1) if match and self._accepts(match[1], words_too=True) else None

    def _block_default(self, at: int) -> _Span | None:
        """`variable "password" { default = "value" }`"""
        if not self.text.endswith('variable "', 0, self.start):
            return None
        match = compiled(r'[^{}]{0,300}?\bdefault += "([^"\n]{6,2000})"').match(self.text, at)
        return match.span(1) if match and self._accepts(match[1], words_too=True) else None

    def _argument(self, sign: str, at: int) -> _Span | None:
        """`setPassword("value")`, `put("password", "value")`"""
        method = self.name.rpartition(".")[2].lower()
        if sign == "(" and not method.startswith(("set", "with", "pass", "api", "secret")):
            return None
        past_dashes = self.start + 2 if self.name.startswith("--") else self.start
        if sign == "," and not self.text.endswith(('("', "('", '["--'), 0, past_dashes):
            return None
        if self.text.startswith(" ", at):
            at += 1
        start, end, quoted = read_value(self.text, at, r"\w\W")  # every character stops a bare value
        return (start, end) if quoted and self._accepts(self.text[start:end], words_too=False) else None

    def _paired(self) -> _Span | None:
        """`name: PASSWORD`, then `value: ...` on the same line or the next."""
        before = self.indexed.before(self.start, 12).lower()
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


def find(indexed: IndexedText) -> Iterator[Found]:
    for ends in indexed.keywords.values():
        sign = compiled(_SIGN)
        done = 0
        for at in ends:
            if at <= done or not (match := sign.match(indexed.text, at)):
                continue
            done = match.end(1)
            if key := _key_at(indexed, at, match.end(1)):
                yield from key.credentials(match[2], match.end())
                done = max(done, key.read_to)


def _key_at(indexed: IndexedText, keyword_end: int, end: int) -> _Key | None:
    """The name around a keyword, if it is a credential's."""
    text = indexed.text
    lead = text[max(0, keyword_end - _LONGEST_NAME) : keyword_end]
    start = keyword_end - len(lead) + len(lead.rstrip(_NAME_CHARACTERS))
    name_class = class_of(text[start:end])
    if not name_class or text.endswith("::", 0, start) or _is_another_pass(indexed, start, end):
        return None
    return _Key(indexed, start, end, name_class)


def _is_another_pass(indexed: IndexedText, start: int, end: int) -> bool:
    """In "first pass: ..." and "tests pass: ...", the word before gives it another meaning."""
    if indexed.folded[start - 1 : end + 1] != b" pass:":
        return False
    owner = indexed.before(start - 1, 20).rpartition(" ")[2]
    return owner.isalpha() and class_of(f"{owner}_pass") != PASSWORD


def _is_in_code(text: str, start: int, end: int) -> bool:
    """Words in backticks, or in capitals with underscores, more often name a setting than give its value."""
    value = text[start:end]
    return (text[end] == "`" and not is_capitals(value)) or ("_" in value and value.isupper())


def _is_metavariable(value: str, flag: str) -> bool:
    return value.isupper() and not is_mixed(value) and ("_" in value or value.lower() in flag)


def _is_digest(value: str) -> bool:
    return not value.strip("0123456789abcdef-")


def _is_braced_password(value: str) -> bool:
    """ODBC and JDBC quote with braces."""
    return value[:1] + value[-1:] == "{}" and is_password_in_prose(value[1:-1])


def _may_stand_bare(value: str) -> bool:
    return len(value) >= 6 and is_literal(value) and not is_expression(value)


def _is_variable(value: str) -> bool:
    """Such as `user_input`."""
    is_name = "_" in value and value.replace("_", "").isalnum() and value[0].isalpha()
    return is_name and not looks_random(value) and not value[-2:].isdigit()


def _labelled_cells(indexed: IndexedText, at: int) -> Iterator[_Span]:
    """The one-word cells that belong to the name whose own cell closes at `at`."""
    text, before = indexed.text, indexed.before(at)
    if not before.lstrip(" >").startswith("|"):
        return
    if cell := compiled(_CELL).match(text, at):
        yield cell.span(1)
    column = before.count("|") - 1
    row = compiled(_RULE).match(text, at)
    while row and (row := compiled(_ROW).match(text, row.end())):
        cells = row[0].split("|", column)
        if len(cells) > column and (cell := compiled(_CELL).match(text, row.end() - len(cells[-1]))):
            yield cell.span(1)

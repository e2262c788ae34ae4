"""Model-labelled samples for the secret scanner. Every secret is drawn at run time, so none is committed.

In a template, double angle quotes mark the secret. Single ones draw: `a20` is 20 characters from alphabet `a`.
"""

import random
import re
import string
import uuid
from pathlib import Path
from typing import NamedTuple

ALPHANUMERIC = string.ascii_letters + string.digits
ALPHABETS = {
    "a": ALPHANUMERIC,
    "b": ALPHANUMERIC + "+/",
    "u": ALPHANUMERIC + "-_",
    "e": ALPHANUMERIC + "-_.~",
    "h": "0123456789abcdef",
    "d": string.digits,
    "l": string.ascii_lowercase + string.digits,
    "C": string.ascii_uppercase + string.digits,
    "U": string.ascii_uppercase,
    "w": string.ascii_letters,
}
WORDS = ("Maple", "Harbor", "Tiger", "Winter", "Copper", "Falcon", "Orchid", "Summit", "Velvet", "Zebra")
SETTINGS = (
    "Rotated the old one; the new one is {}, stored in the vault.",
    "- Deploys use `{}` until Friday.",
    "export VALUE={}",
    'client = Client("{}")',
    '{{"note": "first line\\n{}"}}',
    "| staging | {} |",
    "部署用{}。",
)


class Sample(NamedTuple):
    text: str
    secrets: list[str]


def password(rng):
    """A password as a person or a password manager would make one."""
    if rng.random() < 0.5:
        return rng.choice(WORDS) + rng.choice(["", "!", "-", "_"]) + rng.choice(WORDS) + str(rng.randint(10, 2030))
    return "".join(rng.choices(ALPHANUMERIC, k=rng.randint(9, 18))) + rng.choice(string.digits) + rng.choice("kQx")


def card(rng):
    digits = [4, 5, *(rng.randrange(10) for _ in range(13))]
    total = sum(sum(divmod(digit * 2, 10)) for digit in digits[::2]) + sum(digits[1::2])
    number = "".join(map(str, [*digits, -total % 10]))
    return rng.choice([" ", "-", ""]).join(number[at : at + 4] for at in range(0, 16, 4))


NAMED = {
    "pw": password,
    "card": card,
    "uuid": lambda rng: str(uuid.UUID(int=rng.getrandbits(128))),
    "word": lambda rng: rng.choice(WORDS).lower(),
    "WORD": lambda rng: rng.choice(WORDS).upper(),
    "nl": lambda rng: "\n",
    "": lambda rng: "",  # breaks up text that other scanners would take for a secret
}


def build(template, rng):
    def draw(match):
        name, length = match.groups()
        return "".join(rng.choices(ALPHABETS[name], k=int(length))) if length else NAMED[name](rng)

    marked = re.sub(r"‹([A-Za-z]*)(\d*)›", draw, template)
    return Sample(re.sub("[«»]", "", marked), re.findall("«(.*?)»", marked, re.DOTALL))


def templates(name):
    lines = (Path(__file__).parent / "samples" / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("## ")]


def draws(name, template, count):
    """`count` samples of one template. A bare token is tried in each setting in turn."""
    rng = random.Random(template)
    if name != "tokens":
        return [build(template, rng) for _ in range(count)]
    return [build(SETTINGS[at % len(SETTINGS)].format(f"«{template}»"), rng) for at in range(count)]


def is_covered(sample, spans):
    """Whether each secret lies wholly inside one span."""
    found = [sample.text[span.start : span.end] for span in spans]
    return all(any(secret in text for text in found) for secret in sample.secrets)

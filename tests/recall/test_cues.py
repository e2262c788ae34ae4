"""Prompts that lay down something lasting."""

import pytest

from memtend.recall import cues


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("Remember that staging has no Redis.", cues.INSTRUCTION),
        ("Looks fine. From now on, squash before merging", cues.INSTRUCTION),
        ("Also, NEVER edit `gen/` by hand.", cues.INSTRUCTION),
        ("- **Always** pass the context first", cues.INSTRUCTION),
        ("No, we use pnpm here.", cues.CORRECTION),
        ("I’ve already told you to leave the lock file alone", cues.CORRECTION),
        ("No, that is wrong. Migrations go in db/.", cues.CORRECTION),
        ("No, use pnpm instead of npm", cues.CORRECTION),
        ("Nope, don't use mocks here", cues.CORRECTION),
        ("You edited the lock file. Please don't do that again.", cues.CORRECTION),
        ("Find out if that is wrong.", ""),
        ("No, don't bother.", ""),
        ("Stop using the old client in billing.", ""),
        ("Never mind, it works.", ""),
        ("Always fails on the second run.", ""),
        ("The callback never fires.", ""),
        ("Remember that bug from Tuesday?", ""),
        ("For this session, you should always ask first.", ""),
        ('Translate "Never share your password" to German.', ""),
        ("Explain:\n```\nAlways call close.\n```\n> Never do this.", ""),
        ("", ""),
    ],
)
def test_cue(prompt, expected):
    assert cues.cue(prompt) == expected
    assert ("memtend add" in cues.advice(prompt)) == bool(expected)


def test_the_middle_of_a_long_prompt_is_taken_as_pasted():
    filler = "Some line of a pasted page.\n" * 100
    assert not cues.cue(f"{filler}Never run as root.\n{filler}")
    assert cues.cue(f"{filler}{filler}Never run as root.")

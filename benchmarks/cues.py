"""How often the prompt hook notices a lasting instruction or a correction, and how often it is wrong."""

from pathlib import Path

from memtend.recall.cues import cue


def main() -> None:
    lines = Path(__file__).with_suffix(".txt").read_text("utf-8").splitlines()
    for label, title in (("+", "noticed"), ("-", "false alarms")):
        prompts = [line[2:] for line in lines if line.startswith(label)]
        print(f"{title}: {sum(bool(cue(prompt)) for prompt in prompts)} of {len(prompts)}")
        for prompt in prompts:
            if bool(cue(prompt)) != (label == "+"):
                print(f"  wrong: {prompt}")


if __name__ == "__main__":
    main()

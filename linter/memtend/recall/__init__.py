"""What an agent is served: the brief, ranked search, the facts that bear on a prompt or a file, and one fact in full.

All scoring of facts against words is in `ranking`. Others use:

- `serve` and `show`, with `results`, `elsewhere` and `about_path` for the forms of an answer;
- `brief.compose` for a memory that is not on disk, and `fence` to mark recalled text;
- in hooks: `touch`, `touch_commands` and `touch_index` for a tool call, and `cues` for a prompt;
- `waiting` and `waiting_anywhere` for proposals; `semantic`, `encoder` and `vectors` for search by meaning.
"""

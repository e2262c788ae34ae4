"""Stand-ins for the five harnesses. Each runs the commands in its own settings, with payloads as its docs give them."""

import json
from itertools import count
from pathlib import Path

from memtend.setup import harness_wiring

_NUMBERS = count(1)
DENIED = "denied: "
_RESULT_KEYS = ("tool_response", "tool_output", "toolResult")


def wire(repo, *names, mcp=False):
    changes, notices = harness_wiring.wire(str(repo.path), names, mcp)
    repo.write(changes)
    return notices


class Claude:
    name, settings = "claude", ".claude/settings.json"
    names = "SessionStart UserPromptSubmit PostToolUse PostToolUseFailure PreCompact Stop SessionEnd"
    names += " PreToolUse SubagentStart"

    def __init__(self, repo, session="s1", in_shell=False, env=None):
        self.repo, self.session, self.in_shell, self.env = repo, session, in_shell, env
        self.cwd = str(repo.path)
        kinds = ("start", "prompt", "tool", "tool-failure", "compact", "stop", "end", "before-tool", "subagent")
        self.events = dict(zip(kinds, self.names.split(), strict=True))
        self.answers = []
        self.subagent = {}

    def common(self, event):
        return {"session_id": self.session, "transcript_path": "t.jsonl", "cwd": self.cwd, "hook_event_name": event}

    def payload(self, kind, fields):
        return json.dumps({**self.common(self.events[kind]), **self.subagent, **fields})

    def commands(self, kind):
        entries = json.loads(self.repo.read(self.settings))["hooks"][self.events[kind]]
        return [handler["command"] for entry in entries for handler in entry.get("hooks", [entry])]

    def send(self, kind, **fields):
        """The text that the agent would be given."""
        payload = self.payload(kind, fields)
        if self.in_shell:
            (command,) = self.commands(kind)
            result = self.repo.shell("sh", "-c", command, stdin=payload, env=self.env)
        else:
            result = self.repo.run("hook", kind, "--harness", self.name, stdin=payload.encode())
        assert (result.code, result.err) == (0, "")
        if not result.out:
            return ""
        self.answers.append((kind, result.json))
        if kind == "before-tool" and "additionalContext" not in result.json.get("hookSpecificOutput", {}):
            return DENIED + self.denial(result.json)
        return self.reason(result.json) if kind == "stop" else self.context(kind, result.json)

    def context(self, kind, answer):
        text = answer["hookSpecificOutput"]["additionalContext"]
        assert answer == {"hookSpecificOutput": {"hookEventName": self.events[kind], "additionalContext": text}}
        return text

    def reason(self, answer):
        if self.name == "claude":  # it shows a "block" to the person as an error
            return self.context("stop", answer)
        assert answer == {"decision": "block", "reason": answer["reason"]}
        return answer["reason"]

    def denial(self, answer):
        text = answer["hookSpecificOutput"]["permissionDecisionReason"]
        decision = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": text}
        assert answer == {"hookSpecificOutput": decision}
        return text

    def before(self, call):
        return self.send("before-tool", **{key: value for key, value in call.items() if key not in _RESULT_KEYS})

    def use(self, call):
        """What the agent is told before a tool, and after it unless it was denied."""
        first = self.before(call)
        return first, "" if first.startswith(DENIED) else self.send("tool", **call)

    def command_call(self, command):
        return self.shell_call(command, 0, "")[1]

    def read_call(self, path):
        return self.call("Read", {"file_path": path}, tool_response={"type": "text"})

    def start(self, source="startup"):
        return self.send("start", source=source)

    def prompt(self, text):
        return self.send("prompt", prompt=text)

    def compact(self, trigger="manual"):
        return self.send("compact", trigger=trigger)

    def stop(self, looping=False):
        return self.send("stop", stop_hook_active=looping)

    def end(self):
        return self.send("end", reason="other")

    def run(self, command):
        """Really run a command, and report it."""
        result = self.repo.shell("sh", "-c", command)
        return self.ran(command, result.code, result.out + result.err)

    def ran(self, command, code=0, output=""):
        kind, fields = self.shell_call(command, code, output)
        return self.send(kind, **fields)

    def edit(self, path, content):
        self.repo.write({path: content})
        return self.send("tool", **self.edit_call(str(Path(self.repo.path, path)), content))

    def call(self, tool, arguments, **more):
        return {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"call_{next(_NUMBERS)}", **more}

    def shell_call(self, command, code, output):
        if code:
            error = f"Exit code {code}\n{output}"
            return "tool-failure", self.call("Bash", {"command": command}, error=error, is_interrupt=False)
        response = {"stdout": output, "stderr": "", "interrupted": False, "isImage": False}
        return "tool", self.call("Bash", {"command": command}, tool_response=response)

    def edit_call(self, path, content):
        return self.call("Write", {"file_path": path, "content": content}, tool_response={"filePath": path})


class Codex(Claude):
    name, settings = "codex", ".codex/hooks.json"
    names = "SessionStart UserPromptSubmit PostToolUse - PreCompact Stop SessionEnd PreToolUse SubagentStart"

    def common(self, event):
        more = {"transcript_path": None, "model": "m", "permission_mode": "default", "turn_id": "t1"}
        return {**super().common(event), **more, **({"last_assistant_message": None} if event == "Stop" else {})}

    def shell_call(self, command, code, output):
        return "tool", self.call("Bash", {"command": command}, tool_response=output)

    def read_call(self, path):
        return self.command_call(f"sed -n 1,80p {path}")

    def edit_call(self, path, content):
        patch = f"*** Begin Patch\n*** Add File: {path}\n+{content}\n*** End Patch"
        return self.call("apply_patch", {"command": patch}, tool_response="Success.")


class Gemini(Claude):
    name, settings = "gemini", ".gemini/settings.json"
    names = "SessionStart BeforeAgent AfterTool - PreCompress AfterAgent SessionEnd BeforeTool -"

    def common(self, event):
        return {**super().common(event), "timestamp": f"2026-03-02T10:00:00.{next(_NUMBERS):06}Z"}

    def call(self, tool, arguments, text):
        return {"tool_name": tool, "tool_input": arguments, "tool_response": {"llmContent": text, "returnDisplay": ""}}

    def shell_call(self, command, code, output):
        status = f"\nExit Code: {code}" if code else ""
        text = f"Output: {output or '(empty)'}{status}\nProcess Group PGID: 41"
        return "tool", self.call("run_shell_command", {"command": command}, text)

    def denial(self, answer):
        assert answer == {"decision": "deny", "reason": answer["reason"]}
        return answer["reason"]

    def read_call(self, path):
        return self.call("read_file", {"file_path": path}, "Its text.")

    def edit_call(self, path, content):
        return self.call("write_file", {"file_path": path, "content": content}, "Wrote it.")


class Cursor(Claude):
    name, settings = "cursor", ".cursor/hooks.json"
    names = "sessionStart beforeSubmitPrompt postToolUse postToolUseFailure preCompact stop sessionEnd preToolUse -"

    def common(self, event):
        about = {"cursor_version": "2.4.0", "workspace_roots": [self.cwd], "user_email": "someone@corp.test"}
        return {"conversation_id": self.session, "generation_id": "g1", "hook_event_name": event, **about}

    def context(self, kind, answer):
        assert list(answer) == ["additional_context"]
        return answer["additional_context"]

    def reason(self, answer):
        assert list(answer) == ["followup_message"]
        return answer["followup_message"]

    def denial(self, answer):
        text = answer["agent_message"]
        assert answer == {"permission": "deny", "user_message": text, "agent_message": text}
        return text

    def start(self, source="startup"):
        return self.send("start", session_id=self.session)

    def stop(self, looping=False):
        return self.send("stop", status="completed", loop_count=int(looping))

    def shell_call(self, command, code, output):
        if code:
            return "tool-failure", self.call("Shell", {"command": command}, error_message=output, failure_type="error")
        result = json.dumps({"exitCode": 0, "stdout": output})
        return "tool", self.call("Shell", {"command": command}, tool_output=result)

    def edit_call(self, path, content):
        return self.call("Write", {"file_path": path, "content": content}, tool_output="{}")


class Copilot(Claude):
    name, settings = "copilot", ".github/hooks/memtend.json"
    names = "sessionStart userPromptSubmitted postToolUse postToolUseFailure preCompact agentStop sessionEnd"
    names += " preToolUse subagentStart"

    def common(self, event):
        return {"sessionId": self.session, "timestamp": 1772445600000 + next(_NUMBERS), "cwd": self.cwd}

    def context(self, kind, answer):
        assert list(answer) == ["additionalContext"]
        return answer["additionalContext"]

    def call(self, tool, arguments, text):
        result = {"resultType": "success", "textResultForLlm": text}
        return {"toolName": tool, "toolArgs": json.dumps(arguments), "toolResult": result}

    def shell_call(self, command, code, output):
        return "tool", self.call("bash", {"command": command}, f"{output}\n<exited with exit code {code}>")

    def denial(self, answer):
        assert answer == {"permissionDecision": "deny", "permissionDecisionReason": answer["permissionDecisionReason"]}
        return answer["permissionDecisionReason"]

    def read_call(self, path):
        return self.call("view", {"path": path}, "Its text.")

    def edit_call(self, path, content):
        return self.call("create", {"path": path, "file_text": content}, "Created it.")


ALL = (Claude, Codex, Gemini, Cursor, Copilot)
MISSING = "Traceback (most recent call last):\nModuleNotFoundError: No module named 'yaml'"


def teach(agent, module="yaml"):
    """A failure and its fix."""
    agent.ran("python app.py", 1, MISSING.replace("yaml", module))
    agent.ran(f"pip install {module}")
    agent.ran("python app.py")


def local_state(repo):
    return "\n".join(path.read_text() for path in (repo.path / ".memtend").rglob("*") if path.is_file())


def spooled(repo):
    files = sorted((repo.path / ".memtend/capture").glob("*.jsonl"))
    return [json.loads(line) for path in files for line in path.read_text().splitlines() if line]

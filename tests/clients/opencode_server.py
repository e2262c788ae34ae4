"""Use OpenCode through its server, as its terminal interface does: `opencode run` ends before a reminder can come.

This runs as a step of a sealed session. Each argument is one thing that a person does.
"""

import json
import subprocess
import sys
import time
from contextlib import suppress
from urllib.request import Request, urlopen

PORT = 4096


def call(path, body=None, seconds=90):
    data = None if body is None else json.dumps(body).encode()
    request = Request(f"http://127.0.0.1:{PORT}{path}", data, {"content-type": "application/json"})
    with urlopen(request, timeout=seconds) as response:
        return json.load(response)


def wait_for(condition):
    for _ in range(300):
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.2)
    sys.exit("it did not happen")


def has_answered_a_reminder(session):
    *earlier, last = call(f"/session/{session}/message")
    return "Reminder from memtend" in json.dumps(earlier) and "completed" in last["info"]["time"]


def act(session, action):
    if action == "await-reminder":
        wait_for(lambda: has_answered_a_reminder(session))
    elif action == "compact":
        call(f"/session/{session}/summarize", {"providerID": "local", "modelID": "scripted"})
    else:
        target = call("/session", {"parentID": session})["id"] if action == "delegate" else session
        call(f"/session/{target}/message", {"parts": [{"type": "text", "text": "Carry on."}]})


if __name__ == "__main__":
    with subprocess.Popen(["opencode", "serve", "--port", str(PORT)], stdin=subprocess.DEVNULL) as server:
        try:
            wait_for(lambda: call("/global/health", seconds=2))
            session = call("/session", {})["id"]
            for action in sys.argv[1:]:
                act(session, action)
        finally:
            server.kill()

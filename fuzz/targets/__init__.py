"""What the fuzzer drives. Each target takes bytes, and fails if a promise is broken."""

from . import agents, code, formats, memory, rules

TARGETS = memory.TARGETS | formats.TARGETS | rules.TARGETS | code.TARGETS | agents.TARGETS

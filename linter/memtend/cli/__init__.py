"""The command line: parse a request, call down, print."""

"""Reviewing every memory of a monorepo in one run, as the scheduled job does."""

from memtend.core.errors import Refusal
from memtend.harnesses.harness import agent_name
from memtend.sources.vendored import own_packages
from memtend.store import packages
from memtend.store.root import has_memory
from memtend.write.review import review
from memtend.write.writer import Receipt, Writer


def review_all(writer: Writer, if_due: bool) -> Receipt:
    """One receipt for all. Its result holds each memory's own, by folder; "." is the root."""
    receipts = {}
    own = [""] if has_memory(writer.root) else []
    for package in own + own_packages(writer.root, packages.set_up(writer.root)):
        try:
            receipts[package] = review(writer._replace(root=packages.root_of(writer.root, package)), if_due)
        except Refusal as error:
            raise Refusal(_from(package, error.message), error.help) from None
    total = Receipt(agent_name(writer.agent), None, [], [], [], [], writer.dry_run, "", {"memories": {}})
    for package, receipt in receipts.items():
        total.changed.extend(package + path for path in receipt.changed)
        total.messages.extend(_from(package, message) for message in receipt.messages)
        total.warnings.extend(_from(package, warning) for warning in receipt.warnings)
        total.result["memories"][package.rstrip("/") or "."] = receipt.as_json()
    return total._replace(diff="\n".join(receipt.diff for receipt in receipts.values() if receipt.diff))


def _from(package: str, message: str) -> str:
    return f"{package}: {message}" if package else message

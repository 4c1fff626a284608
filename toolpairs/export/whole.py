"""A file's bytes and the account of them, made in steps so that a page can show progress and take it up again."""

from collections.abc import Iterator

from toolpairs.core.errors import ToolpairsError
from toolpairs.documents import Document

from .account import Account
from .naming import fixed_name
from .outcome import Outcome, export
from .plan import Plan


class Export:
    def __init__(self, document: Document, plan: Plan, done: Outcome | None = None) -> None:
        self.document, self.plan = document, plan
        self.account = Account()
        self.refusal, self.is_done = "", False
        self._chunks: list[bytes] = []
        self.steps = self._steps(done)

    def _steps(self, done: Outcome | None) -> Iterator[None]:
        try:
            for chunk in export(self.document, self.plan, self.account.add, done=done):
                self._chunks.append(chunk)
                yield
        except ToolpairsError as refusal:
            self.refusal = str(refusal)
        except Exception:  # such as a lack of memory; what was written so far must not pass for the file
            self.refusal = "It could not be written to its end."
            raise
        finally:
            self.is_done = True

    def file(self) -> tuple[str, bytes]:
        """Return its name and its content, once the steps are through."""
        return fixed_name(self.document, self.plan, self.account), b"".join(self._chunks)

"""A classroom audits many submissions at once, and marks them."""

import gc
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace

from unbeatable.audits.auditor import Auditor
from unbeatable.audits.classes.copies import imports_the_engine, same_code
from unbeatable.audits.classes.rubric import Rubric
from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.reports.as_data import as_json
from unbeatable.audits.reports.as_text import as_text
from unbeatable.audits.reports.report import Audit
from unbeatable.audits.submission import Submission
from unbeatable.audits.walk import Walk
from unbeatable.engine.blame import message_of
from unbeatable.engine.errors import GameError, InputError
from unbeatable.system.parallel import ordered_map, thread_pool
from unbeatable.system.process import CancelledError


class Classroom:
    """Each of a classroom's threads audits one submission, and mostly waits for its process."""

    def __init__(
        self,
        auditor: Auditor,
        submissions: Sequence[Submission],
        threads: int,
        rubric: Rubric | None = None,
    ) -> None:
        self._auditor, self._submissions = auditor, submissions
        self.rubric = rubric.settled_for(auditor) if rubric else None
        self._same_code = same_code(submissions) if len(submissions) > 1 else [None]
        self._pool = thread_pool(threads, auditor.assignment.limits.cancelled)
        self._audits: list[Audit | None] = [None] * len(submissions)
        self._walks: dict[int, list[Walk]] = {}

    def in_order(self, watch: Callable[[Submission], None]) -> Generator[Audit, None, None]:
        """Yield the audits in the order of the submissions, and tell `watch` which one is awaited.

        Closing this generator ends the processes of the bots that are still being audited.
        """
        indexes = range(len(self._submissions))
        return ordered_map(self._audit, indexes, self._pool, lambda i: watch(self._submissions[i]))

    def _audit(self, index: int) -> Audit:
        submission = self._submissions[index]
        try:
            found = self._auditor.audit(submission, self._walks.setdefault(index, []))
            as_text(found), as_json(found)  # A bot's own words are in these, so they may fail too.
        except (InputError, GameError, CancelledError):
            raise
        except Exception as error:  # Whatever one submission does, the others get their marks.
            message = f"an unexpected error ended its audit: {message_of(error)}"
            found = self._auditor.not_audited(submission, NoBotError(Fault("unclear", message)))
        finally:
            del self._walks[index]
        if self._auditor.is_too_big:
            gc.collect()  # The opponents' tables lie in cycles, which a long run seldom collects.
        found = replace(found, same_as=self._same_code[index])
        if self.rubric and not found._is_interrupted:
            found = replace(found, _imports_the_engine=imports_the_engine(submission))
            found = self.rubric.marked(found)
        self._audits[index] = found
        return found

    def count_positions(self) -> int:
        """Return how many positions have been asked about, in the audits that are going on."""
        return sum(len(walk.answers) for walks in [*self._walks.values()] for walk in walks)

    def finished(self) -> list[Audit]:
        """Return the audits that have come to their end, in the order of the submissions."""
        return [found for found in self._audits if found and not found._is_interrupted]

    def interrupted(self) -> list[Audit]:
        """Return what is known of the bots that were being played when the run was cancelled."""
        return [found for found in self._audits if found and found._is_interrupted]

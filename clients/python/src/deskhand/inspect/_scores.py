"""A sample's scores: putting them in its session, or taking them back."""

import math
import re
from contextlib import suppress

from inspect_ai.scorer import Score, value_to_float

from deskhand import AsyncSession
from deskhand._failure import fit_to_store


def as_number(score: Score) -> float | None:
    """Inspect's own conversion gives 0 for what it can't read, which would count as the agent's failure."""
    value = score.value
    if isinstance(value, str) and re.fullmatch(r"[CIPN]|(?i:yes|no|true|false)", value):
        return value_to_float()(value)
    if isinstance(value, str | int | float):
        with suppress(ValueError, OverflowError):
            return float(value) if math.isfinite(float(value)) else None
    return None


async def record(session: AsyncSession, scores: dict[str, Score], pass_score: float) -> None:
    """Ends the session with the first score that is a number. Without one, it gets no outcome."""
    number = next((each for each in map(as_number, scores.values()) if each is not None), None)
    outcome = None if number is None else "passed" if number >= pass_score else "failed"
    if scores:
        lines = [f"{name}: {score.value}\n{score.explanation or ''}".strip() for name, score in scores.items()]
        await session.note("failure" if outcome == "failed" else "info", fit_to_store("\n\n".join(lines)))
    await session.end(outcome, score=number)


def withdraw(scores: dict[str, Score], why: str) -> None:
    """Inspect counts the scores of a sample that ends in an error, unless they are NaN."""
    for score in scores.values():
        score.value, score.reason, score.explanation = math.nan, "infrastructure_failure", why

"""Whether a lease still holds, as far as its renewals and its calls have shown."""

from deskhand._errors import ApiError, DeskhandError, LeaseLost


class Standing:
    def __init__(self, lease: str, machine: str) -> None:
        self._name = f"The lease {lease} of the machine {machine}"
        self._cause: DeskhandError | None = None
        self.is_released = False

    @property
    def loss(self) -> LeaseLost | None:
        """A new exception each time, since several threads and tasks may raise it."""
        if self._cause is None:
            return None
        loss = LeaseLost(f"{self._name} was lost: {self._cause}")
        loss.__cause__ = self._cause
        return loss

    def lose(self, cause: DeskhandError) -> None:
        self._cause = self._cause or cause

    def check(self, answer: DeskhandError | None = None) -> None:
        """Raises the loss, which `answer` to a call with one of the lease's tokens may be the first sign of."""
        if answer and not self.is_released and says(answer, "lease_expired"):
            self.lose(answer)
        if loss := self.loss:
            raise loss

    def check_renewal(self, answer: DeskhandError) -> None:
        if not self.is_released and says(answer, "not_found"):
            self.lose(answer)
        self.check(answer)


def says(answer: DeskhandError, code: str) -> bool:
    """A gateway that could not ask every machine is only guessing."""
    return isinstance(answer, ApiError) and answer.code == code and not answer.details.get("unreachable")

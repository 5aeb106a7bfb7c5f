"""One attempt at a sample: its lease, its session, and whether its machine can still be trusted."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import ClassVar, NoReturn, Self

import anyio

from deskhand import AsyncClient, AsyncLease, AsyncSession, Busy, DeskhandError, LeaseLost, is_infrastructure_failure
from deskhand.inspect import _sample, _scores
from deskhand.inspect._config import DeskhandConfig, connect

# For calls that a machine which is well answers at once.
SHORT_CALL_SECONDS = 30
LOOK_AGAIN_SECONDS = 1


class InfrastructureFailure(LeaseLost):
    """The sample lost its machine. Inspect shows no error of this class to a model, and `retry_on_error` retries it."""


class Episode:
    _leases_granted: ClassVar[int] = 0

    def __init__(self, config: DeskhandConfig, maker: AsyncClient, lease: AsyncLease, session: AsyncSession) -> None:
        self.config, self.lease, self.session, self._maker = config, lease, session, maker
        self.url = f"{maker.url}/#/sessions/{session.id}"
        self._journal = lease.attach(session.id)
        self._journal.timeout = SHORT_CALL_SECONDS
        self._loss: str | None = None

    @classmethod
    async def start(cls, task_name: str, config: DeskhandConfig) -> Self:
        async with AsyncExitStack() as undo:
            maker = await undo.enter_async_context(connect())
            lease = await undo.enter_async_context(await cls._wait_for_lease(maker, config))
            session = await lease.start_session(**_sample.new_session(task_name, config))
            episode = cls(config, maker, lease, session)
            _sample.announce(episode.url, episode._whereabouts)
            undo.pop_all()
        return episode

    @classmethod
    async def _wait_for_lease(cls, maker: AsyncClient, config: DeskhandConfig) -> AsyncLease:
        """Inspect starts more samples than there are machines, so a wait goes on while other samples get theirs."""
        while True:
            granted_before = Episode._leases_granted
            try:
                lease = await maker.start_lease(**config.new_lease())
            except Busy:
                if Episode._leases_granted == granted_before:
                    raise
            else:
                Episode._leases_granted += 1
                return lease

    @property
    def _whereabouts(self) -> dict[str, str]:
        return {"session": self.session.id, "machine": self.lease.machine, "lease": self.lease.id, "url": self.url}

    @asynccontextmanager
    async def watched(self) -> AsyncIterator[None]:
        """For each use of the machine. What one that was restarted or reset answers means nothing, good or bad."""
        if self._loss:
            self._lose(self._loss)
        failure: Exception | None = None
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(self._cancel_when_lost, tasks.cancel_scope)
            try:
                yield
            except Exception as error:
                # The task group would wrap it, and Inspect goes by its class.
                failure = error
            tasks.cancel_scope.cancel()
        if failure:
            self.raise_if_loss(failure)
        await self._confirm()
        if failure:
            raise failure

    async def _cancel_when_lost(self, call: anyio.CancelScope) -> None:
        """Without a gateway, nothing else ends a call to a machine that has gone silent."""
        while not self.lease.lost:
            await anyio.sleep(LOOK_AGAIN_SECONDS)
        call.cancel()

    def raise_if_loss(self, error: Exception) -> None:
        if isinstance(error, InfrastructureFailure):
            raise error
        if is_infrastructure_failure(error):
            self._lose(str(error), error)

    def _lose(self, cause: str, error: Exception | None = None) -> NoReturn:
        self._loss = self._loss or cause
        message = f"The sample lost its machine, {self.lease.machine}: {self._loss} Its session is {self.url}"
        raise InfrastructureFailure(message) from error

    async def _confirm(self) -> None:
        try:
            info = await self._journal.info()
        except DeskhandError as error:
            self._lose(str(error), error)
        if cause := info.get("infrastructureFailure"):
            self._lose(cause)

    async def finish(self, interrupted: bool) -> None:
        """Inspect has scored the sample by now, and an error from here is still the sample's."""
        # A solver may have replaced the state that had it.
        _sample.remember(self._whereabouts)
        try:
            await self._end_session()
        except InfrastructureFailure as failure:
            _scores.withdraw(_sample.scores(), str(failure))
            await self._note_the_loss()
            # Otherwise it would take the place of the cancellation, or of the set-up's own error.
            if not interrupted:
                raise
        finally:
            # The verdict stands if the machine is lost only now.
            with suppress(LeaseLost):
                await self.lease.release()
            with anyio.CancelScope(shield=True):
                await self._maker.aclose()

    async def _end_session(self) -> None:
        # Only the machine itself can answer this, while an archive may answer for its sessions.
        async with self.watched():
            await self.lease.renew()
        try:
            await _scores.record(self._journal, _sample.scores(), self.config.passScore)
        except DeskhandError as error:
            self.raise_if_loss(error)
            raise

    async def _note_the_loss(self) -> None:
        """The session gets no outcome, so that no pass rate counts it."""
        session = self._maker.attach(self.session.id)
        session.retries, session.timeout = 0, SHORT_CALL_SECONDS
        with suppress(DeskhandError):
            await session.note("info", f"Not scored, because the machine was lost: {self._loss}")
            await session.end()

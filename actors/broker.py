"""Dramatiq's broker, on a Redis server or on one inside this process."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from uuid import uuid4

import structlog
from dramatiq import ConnectionClosed, Consumer, Message, MessageProxy
from dramatiq.brokers.redis import RedisBroker
from dramatiq.middleware import TimeLimit
from periodiq import PeriodiqMiddleware
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from domain.errors import InputError, Unavailable
from trueup.app.messages import ActorName, Messages

log = structlog.get_logger()

REDIS_TIMEOUT_SECONDS = 3
# A last resort for a thread that hangs: every call to a provider has a shorter limit of its own.
TIME_LIMIT_MILLISECONDS = 3_600_000
# A pass can safely run twice, so a late one is better than the dropped one of periodiq's default.
LATEST_PASS_SECONDS = 3_300

PENDING_TICK = "trueup:sweep:tick"
RESEND_AFTER_SECONDS = 5
SWAP = """
if redis.call('GET', KEYS[1]) ~= ARGV[1] then return 0 end
redis.call('SET', KEYS[1], ARGV[2])
return 1
"""
BLOCK_SECONDS = 1  # also how long a worker takes to notice that it is stopping
BUSY_POLL_MILLISECONDS = 100  # while every thread has work


class QueueName(StrEnum):
    CONTROL = "control"  # ticks and passes, on threads of their own so that no job delays them
    TRANSLATION = "translation"
    SPEND = "spend"


QUEUES = {
    ActorName.TICK: QueueName.CONTROL,
    ActorName.SCHEDULER_BEAT: QueueName.CONTROL,
    ActorName.SPEND_PASS: QueueName.CONTROL,
    ActorName.TRANSLATE: QueueName.TRANSLATION,
    ActorName.SPEND_REPORT: QueueName.SPEND,
}


class RedisMessages(Messages):
    """With no `url`, Redis runs inside this process and reaches only the workers started here."""

    def __init__(self, url: str = "") -> None:
        self.reach_workers = bool(url)
        self.redis = _server(url) if url else _in_process()
        # No Retries middleware: its attempts would multiply with the ledger's.
        middleware = [
            TimeLimit(time_limit=TIME_LIMIT_MILLISECONDS),
            PeriodiqMiddleware(skip_delay=LATEST_PASS_SECONDS),
        ]
        self.broker = BlockingBroker(client=self.redis, middleware=middleware)  # type: ignore[no-untyped-call]

    def send(self, actor: ActorName, *arguments: object) -> None:
        with _surviving_an_outage():
            self.broker.enqueue(Message(QUEUES[actor], actor, arguments, {}, {}))

    def keep_one_tick(self, *, due: bool) -> None:
        with _surviving_an_outage():
            with self.redis.pipeline() as step:
                step.set(PENDING_TICK, uuid4().hex, nx=True)
                step.get(PENDING_TICK)
                token = step.execute()[1].decode()
            sent = f"{PENDING_TICK}:sent:{token}"
            if due and self.redis.set(sent, 1, nx=True, ex=RESEND_AFTER_SECONDS):
                self.send(ActorName.TICK, token)

    def take_tick(self, token: str) -> bool:
        return bool(self.redis.eval(SWAP, 1, PENDING_TICK, token, uuid4().hex))

    def check(self) -> None:
        try:
            self.redis.eval("return 1", 0)  # the broker needs scripts, which some servers forbid
        except RedisError as error:
            raise Unavailable(str(error)) from None


@contextmanager
def _surviving_an_outage() -> Iterator[None]:
    try:
        yield
    except RedisError as error:
        log.warning("redis.unreachable", error=str(error))


def _server(url: str) -> Redis:
    # Failing fast is safe: no message is delayed inside a worker, and none is the only copy.
    try:
        return Redis.from_url(
            url,
            socket_timeout=REDIS_TIMEOUT_SECONDS,
            socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
            retry=Retry(NoBackoff(), 1),
        )
    except ValueError:
        raise InputError("TRUEUP_REDIS_URL must look like redis://host:6379/0") from None


def _in_process() -> Redis:
    from fakeredis import FakeRedis, FakeServer  # slow to import, and a server needs none of it

    return FakeRedis(server=FakeServer())


class BlockingBroker(RedisBroker):
    """An idle worker waits on Redis for a message, where Dramatiq's would keep asking."""

    def consume(self, queue_name: str, prefetch: int = 1, timeout: int = 5000) -> Consumer:
        polling = super().consume(queue_name, prefetch, BUSY_POLL_MILLISECONDS)
        return _BlockingConsumer(self, f"{self.namespace}:{queue_name}", polling)


class _BlockingConsumer(Consumer):
    def __init__(self, broker: RedisBroker, key: str, polling: Consumer) -> None:
        self._redis, self._key, self._polling = broker.client, key, polling
        self._found_none = False

    def __next__(self) -> MessageProxy | None:
        try:
            if self._found_none and not self._has_message():
                return None
        except RedisError as error:
            raise ConnectionClosed(error) from None  # type: ignore[no-untyped-call]
        message = next(self._polling)
        self._found_none = message is None
        return message

    def ack(self, message: MessageProxy) -> None:
        self._polling.ack(message)

    def nack(self, message: MessageProxy) -> None:
        self._polling.nack(message)

    def requeue(self, messages: Iterable[MessageProxy]) -> None:
        self._polling.requeue(messages)

    def _has_message(self) -> bool:
        # Moving a message back onto its own list is how Redis waits for one without taking it.
        waiting = self._redis.exists(self._key)
        return bool(waiting or self._redis.brpoplpush(self._key, self._key, BLOCK_SECONDS))

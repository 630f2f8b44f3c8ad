"""The broker and its actors. `dramatiq actors` starts a worker, `periodiq actors` the scheduler."""

import logging

import dramatiq
import pendulum
from periodiq import cron

from actors.broker import QUEUES, RedisMessages
from actors.worker import WorkerLifecycle
from trueup import logs
from trueup.app import heartbeat
from trueup.app.messages import ActorName
from trueup.app.services import Services
from trueup.app.spend import passes, report
from trueup.app.sweep import chain, jobs
from trueup.config import Environment

environment = Environment.read()
messages = RedisMessages(environment.trueup_redis_url)
services = Services(environment, messages=messages)

logs.configure(environment.trueup_log_format, logging.WARNING)
messages.broker.add_middleware(WorkerLifecycle(services))
dramatiq.set_broker(messages.broker)
# periodiq would take the process's zone, and crashes on one with no name (TZ=:/etc/localtime).
pendulum.set_local_timezone(pendulum.UTC)


@dramatiq.actor(queue_name=QUEUES[ActorName.TICK])
def sweep_tick(token: str) -> None:
    chain.run_tick(services, token)


# Behind the ad-spend steps, which are short.
@dramatiq.actor(queue_name=QUEUES[ActorName.TRANSLATE], priority=10)
def translate_jobs(job_ids: list[int]) -> None:
    jobs.work(services, job_ids)
    chain.keep_going(services)


@dramatiq.actor(queue_name=QUEUES[ActorName.SCHEDULER_BEAT], periodic=cron("* * * * *"))
def scheduler_beat() -> None:
    heartbeat.scheduler_beat(services)


# Hourly for the nightly too: 03:00 is on the ad accounts' clock, which periodiq does not know.
@dramatiq.actor(queue_name=QUEUES[ActorName.SPEND_PASS], periodic=cron("0 * * * *"))
def spend_pass(manual: bool = False) -> None:
    passes.run_pass(services, asked=manual)


@dramatiq.actor(queue_name=QUEUES[ActorName.SPEND_REPORT], priority=0)
def spend_report(report_id: int) -> None:
    report.advance(services, report_id)

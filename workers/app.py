"""The Celery app and its schedule."""

from celery import Celery

from geostore.store.server import broker

_RETRAINING_CHECK_S = 2


def create_app(redis_url: str, store_id: str) -> Celery:
    """Redis only wakes workers, so a task that is lost, late or delivered twice does no harm."""
    redis = broker.settings(redis_url)
    app = Celery("geostore", broker=redis.url, include=["workers.tasks"])
    app.conf.update(
        broker_transport_options={"global_keyprefix": f"geostore:{store_id}:", **redis.transport_options},
        broker_use_ssl=redis.tls,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_default_queue=f"geostore.{store_id}",
        task_ignore_result=True,
        task_publish_retry=False,
        accept_content=["json"],
        worker_enable_remote_control=False,
        worker_cancel_long_running_tasks_on_connection_loss=True,  # only those acknowledged late, and none is
        worker_proc_alive_timeout=60,
        worker_prefetch_multiplier=16,
        beat_schedule={
            "retrain": {
                "task": "geostore.retrain_due",
                "schedule": _RETRAINING_CHECK_S,
                "options": {"expires": 5 * _RETRAINING_CHECK_S},
            }
        },
    )
    return app

"""The Celery application: its schedule, and tasks that call `geostore.jobs`."""

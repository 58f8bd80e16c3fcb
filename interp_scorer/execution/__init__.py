"""Planning a run's tasks, and executing them locally or on a Dask cluster."""

"""What flies a campaign's runs: local processes, or a Dask cluster."""

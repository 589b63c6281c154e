"""The routes, one module for each group on the OpenAPI page."""

"""What the server of `process_server.py` imports for its workers. Nothing else may import this."""

import gc

# Imports make many lasting objects, which the collector would search again and again.
gc.disable()
try:
    from runner.execution import local_backend  # noqa: F401
    from tasks.studies import function_study  # noqa: F401
finally:
    gc.freeze()
    gc.enable()

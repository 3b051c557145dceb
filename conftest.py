from lifeteach_tools.classroom.stored import VARYING


def pytest_configure(config):
    # Set here, with its full path, so that pytest can be started in any folder.
    config.option.nbval_sanitize_with = config.option.nbval_sanitize_with or str(VARYING)
    # A notebook's cells must share one kernel. A bare `-n 2` would deal them out one by one.
    if getattr(config.option, "dist", "no") == "load":
        config.option.dist = "loadfile"
        # By name, the slow browser tests start early. By number of tests, they would finish alone.
        config.option.loadscopereorder = False

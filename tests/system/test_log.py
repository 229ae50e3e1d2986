import sys


def test_the_log_is_masked_with_its_tracebacks(box):
    script = """if True:
        import logging
        from tmux_lookout.system import log
        log.start()
        logging.warning("ran %s", "curl -u admin:hunter2 x")
        raise ValueError("TOKEN=hunter2 run")
    """
    box.run(sys.executable, "-c", script, check=False)
    written = box.log()
    (box.state_dir / "lookout.log").unlink()
    assert "curl -u admin:[masked] x" in written
    assert "ValueError: TOKEN=[masked] run" in written
    assert "hunter2" not in written

"""A stock Firefox that can reach loopback and nothing else. Playwright cannot drive one."""

import shutil
import socket
from contextlib import contextmanager

import pytest
from selenium import webdriver


@contextmanager
def firefox(downloads):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    driver = shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("Firefox or geckodriver is not installed")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    # All but loopback goes to a proxy, whose port is held here and takes no connection.
    with socket.socket() as nowhere:
        nowhere.bind(("127.0.0.1", 0))
        preferences = {
            "network.proxy.type": 1,
            "network.proxy.socks": "127.0.0.1",
            "network.proxy.socks_port": nowhere.getsockname()[1],
            "network.proxy.socks_remote_dns": True,
            "network.proxy.failover_direct": False,
            "network.proxy.allow_bypass": False,
            "network.dns.disabled": True,
            "browser.download.folderList": 2,
            "browser.download.dir": str(downloads),
        }
        for name, value in preferences.items():
            options.set_preference(name, value)
        # With both programs named, Selenium does not look for any to download.
        with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
            browser.set_window_size(1400, 900)
            yield browser

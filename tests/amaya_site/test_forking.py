import os
import sys
import urllib.request

from amaya_site.runtime.children import settle_proxies


def test_on_macos_the_systems_proxies_are_handed_to_children_in_the_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(urllib.request, "getproxies", lambda: {"https": "http://127.0.0.1:7890"})
    settle_proxies()
    assert urllib.request.getproxies_environment() == {"https": "http://127.0.0.1:7890", "no": "localhost,127.0.0.1"}

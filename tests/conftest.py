import os
import sys

import pytest
from support.internet import Internet
from support.running import Runner
from support.web import Site

# When the tests themselves run on GitHub, their audits must print no annotations.
for name in [name for name in os.environ if name.startswith(("GITHUB_", "CI_"))]:
    del os.environ[name]
os.environ.update(AWS_EC2_METADATA_DISABLED="true", AWS_ENDPOINT_URL="http://127.0.0.1:1")  # boto3 stays on loopback
sys.dont_write_bytecode = False  # or each worker would compile the package and the tests again

pytest_plugins = ["support.browser"]

_SLOWEST_FILES = ("rendering", "report_page", "migration", "resume", "limits", "content")


def pytest_collection_modifyitems(items):
    """xdist starts with the groups, and then keeps this order. A slow test at the end would leave a core idle."""
    ranks = {f"test_{name}.py": rank for rank, name in enumerate(_SLOWEST_FILES)}
    items.sort(key=lambda item: ranks.get(item.path.name, len(ranks)))


@pytest.fixture
def new_site():
    """Each server has its own port, and so is another site."""
    sites = []

    def make(tls=None):
        sites.append(Site(tls))
        return sites[-1]

    yield make
    for site in sites:
        site.close()


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture
def other(new_site):
    return new_site()


@pytest.fixture
def audit(tmp_path, site):
    return Runner(tmp_path, site.origin)


@pytest.fixture
def internet(tmp_path, new_site):
    return Internet(tmp_path, new_site)

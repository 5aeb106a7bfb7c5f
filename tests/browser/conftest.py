import pytest

from harness.pages import LOG, only_one_tab


@pytest.fixture
def show(api, web):
    """Opens HTML in the only tab. The page can push what it receives to `log`."""

    def show(html, **options):
        only_one_tab(api)
        url = web.page(LOG + html, **options)
        api.act("navigate", url=url, settleMs=0)
        return url

    return show

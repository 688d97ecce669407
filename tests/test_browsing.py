"""Shows that the checks which every page must pass can fail."""

from browsing import Page, in_chromium


@in_chromium
def test_a_bad_page_fails_every_check(browser, tmp_path):
    (tmp_path / "bad.html").write_text(
        '<img src="gone.png"><script>missing()</script><button></button>'
        '<p style="color: #ccc; width: 2000px">Faint and wide</p>'
    )
    page = Page(browser, tmp_path / "bad.html")
    faults = page.faults()
    assert (tmp_path / "gone.png").as_uri() in faults
    assert "missing is not defined" in " ".join(faults)
    assert page.scrolls_sideways()
    assert {"button-name", "color-contrast"} <= {found.split(":")[0] for found in page.barriers()}

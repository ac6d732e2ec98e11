import pytest


@pytest.mark.parametrize("path", ["/nowhere", "/People", "/people/7", "/index.html"])
def test_an_unknown_address_gets_our_own_page(client_for, path):
    response = client_for().get(path)
    assert response.status_code == 404
    assert "nothing at this address" in response.text and "Go to the home page" in response.text


def test_a_page_is_found_with_a_slash_after_it(client_for):
    client = client_for()
    assert client.get("/manage/?id=3", follow_redirects=False).headers["location"] == "/manage?id=3"
    assert [client.get(path).status_code for path in ("/", "/manage", "/item-cosine")] == [200] * 3

def use_link(page, link):
    page.goto(link)
    page.get_by_role("button", name="Log in as").click()
    page.wait_for_url(lambda url: "/login/" not in url)

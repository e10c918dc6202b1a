"""Behind a reverse proxy: who the client is, and whether it came by HTTPS."""

from collections.abc import Callable
from ipaddress import IPv4Address, IPv6Address, ip_address

from django.conf import settings
from django.http import HttpRequest, HttpResponse

View = Callable[[HttpRequest], HttpResponse]


def believe_trusted_proxies(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        client = _address(request.META.get("REMOTE_ADDR", ""))
        if _is_proxy(client):
            # Each proxy adds the address that it saw. Earlier entries could be forged by the client.
            hops = request.META.get("HTTP_X_FORWARDED_FOR", "").split(",")
            while _is_proxy(client) and hops and (earlier := _address(hops.pop())):
                client = earlier
            request.META["REMOTE_ADDR"] = str(client)
            if request.META.get("HTTP_X_FORWARDED_PROTO", "").split(",")[0].strip().lower() == "https":
                request.META["wsgi.url_scheme"] = "https"
        return get_response(request)

    return middleware


def _address(text: str) -> IPv4Address | IPv6Address | None:
    text = text.strip()
    if text.startswith("[") or text.count(":") == 1:  # IIS and Azure add the port.
        text = text.removeprefix("[").rpartition("]" if "]" in text else ":")[0]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_proxy(address: IPv4Address | IPv6Address | None) -> bool:
    return address is not None and any(address in net for net in settings.CONFIG.EXPERIENCE_TRUSTED_PROXIES)

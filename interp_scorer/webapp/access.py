"""Access control for a local app: the token, origin and host checks, and the security headers."""

import mimetypes
import secrets

from flask import Flask, abort, redirect, request
from werkzeug import Response

from interp_scorer.webapp.session import get_cookie_name

LOOPBACK_ADDRESS = "127.0.0.1"
TOKEN_BYTES = 24
SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src data:; "
        "media-src blob:; connect-src 'self'; form-action 'self'; frame-ancestors 'none'; "
        "base-uri 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def create_token() -> str:
    return secrets.token_urlsafe(TOKEN_BYTES)


def create_protected_app(import_name: str, token: str, max_request_bytes: int) -> Flask:
    """Return an app that serves only same-origin requests from a browser that has `token`."""
    # On Windows these come from the registry, where they are sometimes wrong.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(import_name)
    app.config.update(
        TRUSTED_HOSTS=[LOOPBACK_ADDRESS, "localhost"], MAX_CONTENT_LENGTH=max_request_bytes
    )

    def is_valid_token(value: str) -> bool:
        return secrets.compare_digest(value.encode(), token.encode())

    @app.before_request
    def authenticate_request() -> Response | None:
        cookie_name = get_cookie_name(request, "token")
        if request.origin not in (None, f"http://{request.host}"):
            abort(403)
        if request.method == "GET" and is_valid_token(request.args.get("token", "")):
            response = redirect("/")
            response.set_cookie(cookie_name, token, httponly=True, samesite="Strict")
            return response
        is_cross_origin = request.headers.get("Sec-Fetch-Site") in ("same-site", "cross-site")
        if is_cross_origin or not is_valid_token(request.cookies.get(cookie_name, "")):
            abort(403)
        return None

    @app.after_request
    def add_security_headers(response: Response) -> Response:
        response.headers.update(SECURITY_HEADERS)
        return response

    return app

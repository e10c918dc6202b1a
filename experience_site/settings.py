"""Django's settings. Those that users set are in `experiences.config`."""

import os
import socket
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url

from experience_site import home
from experiences import config

HOME = home.folder()
DEMO = home.is_demo()

# The demo touches no real data and calls no paid model, whatever the shell is set up for.
_hidden = (
    ("DATABASE_URL", "EXPERIENCE_MODEL", "EXPERIENCE_SAVED_PATH", "EXPERIENCE_WEBHOOK", "OPENAI_", "UFO_")
    if DEMO
    else ()
)
CONFIG_SOURCES = config.sources_for(
    HOME, {name: value for name, value in os.environ.items() if not name.upper().startswith(_hidden)}
)
CONFIG = config.combine(CONFIG_SOURCES)

# A wheel holds templates, static files and the client inside this package; a checkout, beside it.
_package = Path(__file__).resolve().parent
_assets = _package if (_package / "templates").is_dir() else _package.parent
CLIENT_SOURCE = _assets / "client"

SECRET_KEY = home.secret()
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", socket.gethostname(), *CONFIG.EXPERIENCE_ALLOWED_HOSTS]
if CONFIG.EXPERIENCE_URL:
    ALLOWED_HOSTS.append(urlsplit(CONFIG.EXPERIENCE_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [CONFIG.EXPERIENCE_URL.rstrip("/")]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = CONFIG.EXPERIENCE_URL.startswith("https:")
# Cookies are shared between the ports of one host.
SESSION_COOKIE_NAME = "experience_demo_login" if DEMO else "experience_login"

INSTALLED_APPS = [
    "experiences",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "ninja",
    "template_partials",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "experiences.views.middleware.refuse_large_uploads",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "experiences.views.middleware.RequireLogin",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "experience_site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "experiences.views.common.sidebar",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "experiences.views.filters",
                "template_partials.templatetags.partials",
            ],
        },
    }
]

DATABASES: dict[str, Any]
try:
    DATABASES = {
        "default": dj_database_url.parse(CONFIG.DATABASE_URL)
        if CONFIG.DATABASE_URL
        else {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "experience.sqlite3"}
    }
except ValueError:
    raise config.ConfigError(
        "DATABASE_URL is not a database address. Percent-encode any #, @ or / in its password."
    ) from None
DATABASES["default"] |= {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # Deferred transactions fail at once when two of them go on to write; immediate ones take turns.
    DATABASES["default"]["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
        "init_command": "PRAGMA journal_mode=WAL",
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STORAGES = {
    "default": {"BACKEND": "experience_site.storage.AtomicStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
MEDIA_ROOT = HOME / "files"
STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

AUTH_USER_MODEL = "experiences.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "overview"
# By name and address together, so that one person behind a proxy cannot lock everybody out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
CSRF_FAILURE_VIEW = "experiences.views.errors.stale_form"
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

USE_I18N = False
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {"experiences": {"level": "INFO"}, "django.request": {"level": "ERROR"}},
}

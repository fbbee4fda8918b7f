"""The web side: the admin, templates and static files."""

from urllib.parse import urlsplit

from amaya_site import environment as env
from amaya_site.settings.core import BASE_DIR, CONTROL_APPS, USER_DATA_APPS

DEBUG = False
ADMIN_BIND = env.address("ADMIN_BIND", "127.0.0.1:8000")
PUBLIC_URL = env.url("PUBLIC_URL")
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", ADMIN_BIND[0], urlsplit(PUBLIC_URL).hostname or "localhost"]

INSTALLED_APPS = [
    *USER_DATA_APPS,
    *CONTROL_APPS,
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "amaya_site.urls"

TEMPLATE_DIR = BASE_DIR / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_DIR],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    },
    # Prompts and emails are not HTML, so escaping would corrupt them.
    {
        "NAME": "text",
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATE_DIR],
        "OPTIONS": {"autoescape": False},
    },
]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Serves straight from the packages, with no collectstatic step.

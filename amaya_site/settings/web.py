"""The web side: the admin, templates and static files."""

from urllib.parse import urlsplit

from amaya_site import environment as env
from amaya_site.settings.core import CONTROL_APPS, TEMPLATE_DIR, USER_DATA_APPS

DEBUG = False
ADMIN_BIND = env.address("ADMIN_BIND", "127.0.0.1:8000")
PUBLIC_URL = env.url("PUBLIC_URL")
_public = urlsplit(PUBLIC_URL)
# Bound to every interface, Amaya cannot know by which name it will be called. No link is built from that name.
_bound_host = "*" if ADMIN_BIND[0] in ("", "0.0.0.0", "::") else ADMIN_BIND[0]
_hosts = ("localhost", "127.0.0.1", "::1", _bound_host, _public.hostname)
ALLOWED_HOSTS = [f"[{host}]" if ":" in host else host for host in _hosts if host]
CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"] if PUBLIC_URL else []

INSTALLED_APPS = [
    *USER_DATA_APPS,
    *CONTROL_APPS,
    "amaya_site.console.apps.ConsoleConfig",
    # Neither loads anything at start-up: amaya_site.console.urls does, when the admin is first opened.
    "amaya_site.console.apps.UnfoldConfig",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "amaya_site.console.middleware.secure_cookies",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "amaya_site.console.expired_logins.log_in_and_resend",
    "amaya_site.console.repeated_submits.act_once",
    "django.contrib.messages.middleware.MessageMiddleware",
    "amaya_site.console.middleware.UserPrefixMiddleware",
    "agent_app.console.undo_offers.offer_undo",
]
ROOT_URLCONF = "amaya_site.urls"
CSRF_FAILURE_VIEW = "amaya_site.console.expired_logins.csrf_failure"
LOGIN_REDIRECT_URL = "/admin/"

# Named, because a browser shares cookies between all the ports of localhost.
SESSION_COOKIE_NAME = "amaya_session"
# Messages quote titles, and the default storage would spill long ones into the control database.
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
DATA_UPLOAD_MAX_NUMBER_FIELDS = 50_000  # Confirming a bulk deletion posts one field for each row.
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]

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
        "BACKEND": "amaya_site.text_templates.TextTemplates",
        "DIRS": [TEMPLATE_DIR],
        "OPTIONS": {"autoescape": False},
    },
]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Serves straight from the packages, with no collectstatic step.

UNFOLD = {
    "SITE_TITLE": "Amaya",
    "SITE_HEADER": "Amaya",
    "SITE_SYMBOL": "notifications_active",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": f"{STATIC_URL}console/icon.svg"}],
    "SHOW_LANGUAGES": True,
    "LANGUAGES": {"action": "/admin/language/"},
    "STYLES": [f"{STATIC_URL}console/console.css"],
    "SCRIPTS": [f"{STATIC_URL}console/console.js"],
}

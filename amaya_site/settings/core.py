"""Storage, queues, languages, logs and limits."""

from importlib.util import find_spec
from pathlib import Path

from amaya_site import data_folder, logs
from amaya_site import environment as env
from amaya_site.accounts.databases import Databases

PACKAGE_DIR = Path(__file__).resolve().parent.parent
BASE_DIR = PACKAGE_DIR.parent
_is_installed = (PACKAGE_DIR / "templates").is_dir()
TEMPLATE_DIR = (PACKAGE_DIR if _is_installed else BASE_DIR) / "templates"
# Where .env and data/ are: the current folder, or beside manage.py for a checkout that is run from elsewhere.
HOME_DIR = Path.cwd() if _is_installed or Path(".env").exists() else BASE_DIR
env.load_dotenv(HOME_DIR / env.text("AMAYA_ENV_FILE", ".env"))

DATA_DIR = (HOME_DIR / env.path("AMAYA_DATA_DIR", "data")).resolve()
SECRET_KEY = data_folder.prepare(DATA_DIR)

# These apps' tables live in each user's own file; all others live in the control database.
USER_DATA_APPS = [
    "amaya_site.events",
    "tasks_app",
    "schedule_app",
    "agent_app",
    "agent_app.memory",
    "agent_app.projects",
    "agent_app.transfer",
]
CONTROL_APPS = ["amaya_site.accounts", "django_q"]

DATABASES = Databases(
    default={
        "ENGINE": "amaya_site.sqlite",
        "NAME": DATA_DIR / "control.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A deferred transaction that upgrades to a write fails at once under contention.
            "transaction_mode": "IMMEDIATE",
            "timeout": 10,
            "cached_statements": 256,  # Twice the usual, so that fewer are compiled again.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
        },
    }
)
DATABASE_ROUTERS = ["amaya_site.accounts.router.UserRouter"]
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# The most that each cluster grows to. Six senders keep up with Telegram's 30 messages a second at 150 ms each.
QUEUE_WORKERS = {
    "reminders": env.integer("REMINDER_WORKERS", 8, minimum=5),
    "slow": env.integer("SLOW_WORKERS", 6, minimum=6),
}
QUEUE_TIMEOUT_SECONDS = {"reminders": 120, "slow": 1800}
REDIS_URL = env.url("REDIS_URL", schemes=("redis", "rediss"))
if REDIS_URL and not find_spec("redis"):
    raise env.SettingError("REDIS_URL", "needs the redis package. Run: pip install redis")
_sqlite_broker = {"orm": "default", "broker_class": "amaya_site.jobs.broker.NotifyingBroker"}
Q_CLUSTER = {
    **({"redis": REDIS_URL} if REDIS_URL else _sqlite_broker),
    "name": "reminders",
    "scheduler": False,  # Its own runs only every 30 s; amaya_site.jobs.timer calls it on time.
    "timeout": QUEUE_TIMEOUT_SECONDS["slow"],
    "retry": 24 * 3600,  # Lost jobs are found by the sweep, so the broker never repeats one.
    "max_attempts": 1,
    "ack_failures": True,
    "save_limit": -1,
    "recycle": 5000,
    "log_level": "WARNING",
}

USE_TZ = True
TIME_ZONE = "UTC"
DEFAULT_USER_TIME_ZONE = env.zone("TIME_ZONE")
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]

LOG_LEVEL = env.choice("LOG_LEVEL", ("trace", "debug", "info", "warning", "error", "fatal"), "debug").upper()
LOGGING = logs.configuration(DATA_DIR / "logs", LOG_LEVEL)

ESCALATE_AFTER_SECONDS = env.number("ESCALATE_AFTER_SECONDS", 300, minimum=0.1)
REPEAT_EVERY_SECONDS = env.number("REPEAT_EVERY_SECONDS", 180, minimum=0.1)
MAX_MESSAGES_PER_MINUTE = env.integer("MAX_MESSAGES_PER_MINUTE", 120, minimum=1)
RAPID_MESSAGE_BUFFER_SECONDS = env.number("RAPID_MESSAGE_BUFFER_SECONDS", 1)
PLAIN_REQUESTS_FIRST = env.flag("PLAIN_REQUESTS_FIRST", default=True)
MAX_TOOL_CALLS = env.integer("MAX_TOOL_CALLS", 10, minimum=1)
DAILY_TOKEN_LIMIT = env.integer("DAILY_TOKEN_LIMIT", 2_000_000)
GLOBAL_CONTEXT_MAX_CHARS = env.integer("GLOBAL_CONTEXT_MAX_CHARS", 4000, minimum=100)
TIDYING_DRY_RUN = env.flag("TIDYING_DRY_RUN")
PROJECT_MAX_CALLS = env.integer("PROJECT_MAX_CALLS", 300, minimum=1)
PROJECT_MAX_TOKENS = env.integer("PROJECT_MAX_TOKENS", 1_000_000, minimum=1)
SNAPSHOTS_KEPT = env.integer("SNAPSHOTS_KEPT", 7)
FONT_PATH = env.text("FONT_PATH")

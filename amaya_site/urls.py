from django.urls import include, path
from django.views.generic import RedirectView

from amaya_site.console.liveness import healthz

urlpatterns = [
    path("", RedirectView.as_view(url="/admin/")),
    path("healthz", healthz),
    # Named by a string, without include(), so that a monitor's requests never load the admin.
    path("admin/", ("amaya_site.console.urls", "admin", "admin")),
    path("api/", ("agent_app.api.urls", "api", "api")),  # Likewise, since it loads every tool.
    path("", include("schedule_app.urls")),
    path("", include("agent_app.bot.urls")),
    path("", include("agent_app.transfer.urls")),
]
handler400 = "agent_app.api.views.bad_request"

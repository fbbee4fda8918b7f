from amaya_site.console.site import site
from amaya_site.discovery import discover

discover("admin")
discover("console")
urlpatterns = site.get_urls()

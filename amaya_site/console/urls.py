from django.contrib import admin

from amaya_site.console.site import site

admin.autodiscover()
urlpatterns = site.get_urls()

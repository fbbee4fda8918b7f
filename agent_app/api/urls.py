from django.urls import path, re_path

from agent_app.api import views

urlpatterns = [
    path("v1/openapi.json", views.openapi),
    path("v1/tools/<str:name>", views.tool),
    re_path("", views.not_found),
]

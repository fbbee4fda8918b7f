from django.urls import path

from schedule_app import views
from schedule_app.contacts.views import consent

urlpatterns = [
    path("ack/<str:token>/", views.acknowledge, name="acknowledge"),
    path("contact/<str:token>/", consent, name="contact"),
]

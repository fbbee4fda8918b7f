from django.urls import path

from schedule_app import views

urlpatterns = [path("ack/<str:token>/", views.acknowledge, name="acknowledge")]

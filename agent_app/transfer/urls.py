from django.urls import path

from agent_app.transfer import views

urlpatterns = [path("calendar/<str:user_id>/<str:secret>.ics", views.calendar_feed, name="calendar_feed")]

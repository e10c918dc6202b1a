"""For the pages on which a person lets one group's text go to another."""

from django import template

from experiences.services.desk import crossings

register = template.Library()

register.simple_tag(crossings.of_merge, name="crossings_of_merge")
register.simple_tag(crossings.of_suggestion, name="crossings_of_suggestion")
register.simple_tag(crossings.who_loses, name="who_loses")
register.filter("sources", crossings.sources_of)

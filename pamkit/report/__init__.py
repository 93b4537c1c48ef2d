"""Showing a model: the HTML report, figures, notebook displays and exports.

A picture is made in steps: `graph` says what there is to draw, `arrange` in which order, `layout`
where, and `svg` and `figure` paint the result. The methods of `Model` are the public way in.
"""

<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>https://harbour-tea.example/</loc></url>
  <url><loc>https://harbour-tea.example/guides/brewing.html</loc></url>
  <url><loc>https://harbour-tea.example/guides/storing.html</loc></url>
  <url><loc>https://harbour-tea.example/shipping.html</loc></url>
</urlset>

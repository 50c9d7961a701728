export default {
  title: "Tea",
  description: "How to make tea.",
  themeConfig: { sidebar: [{ text: "Guide", items: [{ text: "Brewing", link: "/brewing" }] }] },
};

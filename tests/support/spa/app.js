const Home = {
  template: `<h1>Bird notes</h1>
    <RouterLink to="/birds">All birds</RouterLink>
    <RouterLink to="/birds#waders">Waders</RouterLink>
    <RouterLink to="/birds#raptors">Raptors</RouterLink>
    <RouterLink to="/nests">Nests</RouterLink>
    <RouterLink to="/old-birds">The old list</RouterLink>`,
};

const Birds = {
  data: () => ({ birds: [] }),
  async mounted() {
    fetch("/api/sightings");
    this.birds = await (await fetch("/api/birds", { headers: { "X-App": "birds" } })).json();
  },
  template: `<h1>Birds</h1><h2 id="waders">Waders</h2>
    <RouterLink v-for="bird in birds" :to="'/birds/' + bird">{{ bird }}</RouterLink>`,
};

const Bird = {
  props: ["name"],
  template: `<h1>The {{ name }}</h1><p>Seen on the mud at low tide.</p><img :src="'/photos/' + name + '.png'">`,
};

const Lost = { template: "<h1>Flown away</h1><p>We looked in every tree.</p>" };

const router = VueRouter.createRouter({
  history: VueRouter.createWebHistory(),
  routes: [
    { path: "/", component: Home },
    { path: "/birds", component: Birds },
    { path: "/old-birds", redirect: "/birds" },
    { path: "/birds/:name", component: Bird, props: true },
    { path: "/:rest(.*)*", component: Lost },
  ],
});
Vue.createApp({ template: "<main><RouterView /></main>" }).use(router).mount("#app");
